//! The `console` examples in the README and the manual.

#[test]
fn the_examples_are_true() {
    trycmd::TestCases::new()
        .register_bin("gridsolve", std::path::Path::new(crate::BINARY))
        .case("README.md")
        .case("docs/*.md");
}
