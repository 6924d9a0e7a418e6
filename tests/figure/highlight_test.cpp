#include "app/picture/highlight.h"

#include <gtest/gtest.h>

namespace gridlens::picture {
namespace {

TEST(Highlight, AKeywordKeepsItsColourBeforeAnEllipsis) {
    const Theme theme = theme_of(ThemeKind::Light);
    bool in_comment = false;
    const auto runs = highlighted("int…", in_comment, theme);
    ASSERT_EQ(runs.size(), 2);
    EXPECT_EQ(runs[0].text, "int");
    EXPECT_TRUE(runs[0].colour != theme.ink && runs[1].colour == theme.ink);
}

}  // namespace
}  // namespace gridlens::picture
