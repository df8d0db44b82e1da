#include "patch/scope.h"

#include "base/text.h"
#include "unit.h"

/* Whether x is in scope at the line that holds "HERE". */
static bool has_x(const char *path, const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    guint index = 0;
    while (!strstr(lines->pdata[index], "HERE"))
        index++;
    return scope_has(path, lines, index, "x");
}

TEST(a_name_is_in_scope_in_its_block_and_those_inside_it)
{
    assert_true(has_x("a.cpp", "int x;\nif (a) {\nHERE\n}"));
    assert_true(has_x("a.cpp", "void f(int x)\n{\nHERE\n}"));
    assert_true(has_x("a.sv", "module m (input x);\nalways begin\nend\nHERE"));
    assert_true(has_x("a.sv", "for (genvar x = 0; x < 2; ++x) begin : g\nHERE\nend"));
    assert_true(has_x("a.h", "class A {\nHERE\nvoid f() {}\nint x;\n};"));
}

TEST(a_name_elsewhere_is_not)
{
    assert_false(has_x("a.cpp", "{\nint x;\n}\nHERE"));
    assert_false(has_x("a.cpp", "void f(int x) {\n}\nvoid g() {\nHERE\n}"));
    assert_false(has_x("a.cpp", "HERE\nint x;"));
    assert_false(has_x("a.cpp", "// x\n/* x\nx */ puts(\"\\\" x\"); a.x = b->x + x1;\nHERE"));
    assert_false(has_x("a.sv", "if (1) begin\nwire x = {a, b};\nend\nm i (.x(y));\nHERE"));
    assert_false(has_x("a.h", "class A {\nHERE\nvoid f() { int x; }\n};\nclass B { int x; };"));
}

RUN_TESTS(cmocka_unit_test(a_name_is_in_scope_in_its_block_and_those_inside_it),
          cmocka_unit_test(a_name_elsewhere_is_not))
