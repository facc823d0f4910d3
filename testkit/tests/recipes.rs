//! The page of recipes shows the code that the example runs.

#[test]
fn every_line_of_the_armorys_weapons_is_on_the_page_of_recipes() {
    let page = include_str!("../../docs/recipes.md");
    for source in [
        include_str!("../../crates/backcast/examples/armory/bullets.rs"),
        include_str!("../../crates/backcast/examples/armory/weapons.rs"),
        include_str!("../../crates/backcast/examples/armory/rules.rs"),
    ] {
        for line in source.lines().filter(|line| !line.starts_with("//!") && !line.starts_with("use ")) {
            assert!(page.contains(line.trim().trim_start_matches("pub ")), "the page lacks: {line}");
        }
    }
}
