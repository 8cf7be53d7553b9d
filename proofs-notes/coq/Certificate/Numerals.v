(** How a certificate writes its numbers: as C's %a prints a double, which is read exactly. A table
    is a list of pairs, each with the number of a slot, a setting or a sum in front. *)
Require Import Reals List.
From Flocq Require Import Core.

Record dyadic := Dyadic { mantissa : Z; exponent : Z }.

Coercion real (x : dyadic) : R := IZR (mantissa x) * bpow radix2 (exponent x).

(** Each digit after the point is worth four bits. *)
Definition read_hexadecimal (n : Number.number) :=
  match n with
  | Number.Hexadecimal (Hexadecimal.HexadecimalExp whole fraction e) =>
      Some (Dyadic (Z.of_hex_int (Hexadecimal.app_int whole fraction))
                   (Z.of_int e - 4 * Z.of_nat (Hexadecimal.nb_digits fraction)))
  | _ => None
  end.

Definition print_hexadecimal (x : dyadic) :=
  let (m, e) := x in
  Number.Hexadecimal (Hexadecimal.HexadecimalExp (Z.to_hex_int m) Hexadecimal.Nil (Z.to_int e)).

Declare Scope dyadic_scope. Delimit Scope dyadic_scope with dyadic.
Bind Scope dyadic_scope with dyadic.
Number Notation dyadic read_hexadecimal print_hexadecimal : dyadic_scope.

(** The parser takes -0x0p+0 for a negation. *)
Definition opposite (x : dyadic) := Dyadic (- mantissa x) (exponent x).
Notation "- x" := (opposite x) : dyadic_scope.

Definition table (T : Type) := list (nat * T).

(** The first entry for k. *)
Definition lookup {T} (entries : table T) (k : nat) : option T :=
  option_map snd (find (fun entry => fst entry =? k) entries).

(** These are the usual lists and pairs. They only tell the parser which numerals are dyadic. *)
Declare Scope entry_scope. Delimit Scope entry_scope with entry.
Declare Scope table_scope. Bind Scope table_scope with table.
Import ListNotations.
Notation "( a , b , .. , c )" := (pair .. (pair a b) .. c) (only parsing) : dyadic_scope.
Notation "( k , a , .. , b )" :=
  (pair .. (pair k%nat a%dyadic) .. b%dyadic) (only parsing) : entry_scope.
Notation "[ a ]" := (cons a%entry nil) (only parsing) : table_scope.
Notation "[ a ; b ; .. ; c ]" :=
  (cons a%entry (cons b%entry .. (cons c%entry nil) ..)) (only parsing) : table_scope.
