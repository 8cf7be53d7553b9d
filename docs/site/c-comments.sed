# The C headers have plain comments. This marks them as documentation for Doxygen: one that begins
# a line is about what follows it, and any other is about what is before it.
1,/^#define TRUESTEP_.*_H$/b
# Both headers declare the dtypes, which are shown once.
/^#ifndef TRUESTEP_DTYPES .*truestep_subject/,/^#endif/s/.*//
/NOLINT|^#ifndef/b
s|^( *)/\* |\1/** |
s|([^ ] +)/\* |\1/**< |
