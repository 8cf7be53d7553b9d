#pragma once

#include <string_view>

namespace truestep::oracle {

/// Every selector is under .truestep, so that a notebook's own page keeps its look. Colours are all
/// set, since that page may be dark.
inline constexpr std::string_view kStyleSheet = R"css(
.truestep { max-width: 64rem; margin: 0 auto 2rem; padding: 1rem; background: #fff; color: #1c1e21;
  font: 15px/1.5 system-ui, sans-serif; text-align: left; overflow-wrap: anywhere;
  --tone: #8a5a00; --tint: #fff6e0; --faint: #59616b; --rule: #dde1e6; }
.truestep.pass { --tone: #14692e; --tint: #e9f7ed; }
.truestep.fail { --tone: #b3261e; --tint: #fdeceb; }
.truestep.allowed { --tone: #8a5a00; --tint: #fff6e0; }
.truestep header { padding: .8rem 1rem; border-left: 6px solid var(--tone); background: var(--tint); }
.truestep h1 { margin: 0; font-size: 1.5em; color: var(--tone); }
.truestep h2 { margin: 1.8rem 0 .3rem; font-size: 1.15em; color: inherit; }
.truestep p { margin: .3rem 0; }
.truestep small, .truestep .aside { color: var(--faint); font-weight: normal; }
.truestep dl { display: grid; grid-template-columns: 12rem minmax(0, 1fr); margin: .5rem 0; }
.truestep dt, .truestep dd { float: none; width: auto; margin: 0; padding: .35rem 1rem .35rem 0;
  border-top: 1px solid var(--rule); }
.truestep dt { font-weight: 600; }
.truestep dt small { display: block; font-size: .8em; line-height: 1.25; }
.truestep dl div, .truestep summary { padding: .1rem 0; }
.truestep summary { margin-top: 1rem; cursor: pointer; font-weight: 600; }
.truestep .equations { margin: .5rem 0; border: 1px solid var(--rule); background: #f8f9fa; }
.truestep .equations div { padding: .15rem .8rem; border-left: 4px solid transparent; }
.truestep .equations small { margin-left: 1em; }
.truestep .equations i { display: inline-block; width: 2.2em; color: var(--faint); font-style: normal; }
.truestep code { font: .95em ui-monospace, monospace; background: none; color: inherit; }
.truestep .equations .differs { border-color: #b3261e; background: #fdeceb; }
.truestep .equations .suspect { border-color: #c98a00; background: #fff6e0; }
.truestep .equations .instead { border-color: #2459a8; background: #e9f0fb; }
.truestep .wide { overflow-x: auto; }
.truestep table { width: 100%; min-width: 34rem; margin: .5rem 0; border-collapse: collapse;
  table-layout: auto; font-size: .93em; color: inherit; overflow-wrap: break-word; }
.truestep tr { background: #fff; }
.truestep th, .truestep td { padding: .25rem .6rem; border-top: 1px solid var(--rule);
  text-align: left; vertical-align: top; }
.truestep .count { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.truestep .family th { background: #f1f3f5; }
.truestep .failed .result { color: #b3261e; font-weight: 600; }
.truestep .passed .result { color: #14692e; }
.truestep .missed { color: var(--faint); }
.truestep .result { white-space: nowrap; }
.truestep svg { display: block; width: 100%; min-width: 40rem; height: auto; }
.truestep header, .truestep dd, .truestep .aside { position: relative; }
.truestep .term { border-bottom: 1px dotted; cursor: help; }
.truestep [role=tooltip] { display: none; position: absolute; z-index: 1; left: 0; max-width: 30rem;
  padding: .4rem .7rem; border-radius: 4px; background: #24292f; color: #fff; font-size: .9em; }
.truestep .term:hover [role=tooltip], .truestep .term:focus [role=tooltip] { display: block; }
@media (max-width: 40rem) {
  .truestep dl { display: block; }
  .truestep dd { padding-top: 0; border: 0; }
}
)css";

}  // namespace truestep::oracle
