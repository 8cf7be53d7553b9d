#include "truestep/io/html.h"

#include <fmt/core.h>

#include "truestep/io/escape.h"

namespace truestep::io {

std::string to_html(std::string_view heading, std::string_view text, const Figure& figure) {
  std::string svg = figure.panels.empty() ? "" : to_svg(figure);
  if (!svg.empty()) svg.erase(0, svg.find("<svg"));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>{0}</title>
<style>
body {{ max-width: 62rem; margin: 2rem auto; padding: 0 1rem; font-family: sans-serif; color: #1a1a1a; background: #fff; }}
pre {{ padding: 1rem; background: #f5f5f5; overflow-x: auto; }}
svg {{ width: 100%; height: auto; }}
</style>
</head>
<body>
<h1>{0}</h1>
<pre>{1}</pre>
{2}</body>
</html>
)",
                     xml_escaped(heading), xml_escaped(text), svg);
}

}  // namespace truestep::io
