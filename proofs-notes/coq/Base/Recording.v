(** Steps that the C++ took, in IEEE bit patterns: binary64 settings and binary32 elements. *)
Require Import ZArith.
From Truestep Require Import Base.Step Base.Rule.

(** A case is the element before, the gradient, and the element after. *)
Record recording := Recording {
  rule_of : rule; settings_of : settings Z; cases : list (element Z * Z * element Z) }.
