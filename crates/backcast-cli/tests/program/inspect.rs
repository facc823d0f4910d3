//! `backcast inspect` reads each kind of tree file, and lists of boxes.

use crate::harness::Sandbox;
use backcast::{Aabb, Tree};
use serde_json::json;
use std::fs::File;

#[test]
fn a_tree_has_the_same_figures_from_each_kind_of_file() -> backcast::Result<()> {
    let sandbox = Sandbox::new();
    let tree = Tree::build((0..100).map(|x| (Aabb::new([x as f32, 0.0, 0.0], [x as f32 + 0.5, 1.0, 2.0]), 1, x)))?;
    tree.save(File::create(sandbox.path("backcast_tree"))?)?;
    tree.save_box3d(File::create(sandbox.path("box3d_tree"))?)?;
    sandbox.write("box_list", (0..100).map(|x| format!("{x} 0 0 {x}.5 1 2\n")).collect::<String>());
    for kind in ["backcast_tree", "box3d_tree", "box_list"] {
        let json = sandbox.json(&format!("inspect {kind}"));
        assert_eq!((&json["kind"], &json["proxies"]), (&json!(kind), &json!(100)));
        assert_eq!(json["bounds"], json!({ "min": [0.0, 0.0, 0.0], "max": [99.5, 1.0, 2.0] }));
        assert_eq!((&json["height"], &json["nodes_by_level"][0]), (&json!(tree.height()), &json!(1)));
        assert!(json["bytes"].as_u64() > Some(100 * 24));
    }
    let text = sandbox.output("inspect backcast_tree");
    assert!(text.contains(&format!("area ratio  {:.2}\n", tree.area_ratio())), "{text}");
    Ok(())
}

#[test]
fn a_box3d_file_with_separate_proxies_is_recognised() {
    let sandbox = Sandbox::new();
    sandbox.write("split", include_bytes!("../../../../testkit/samples/box3d_split.tree"));
    let json = sandbox.json("inspect split");
    assert_eq!((&json["kind"], &json["proxies"]), (&json!("box3d_tree"), &json!(17)));
}

#[test]
fn an_empty_tree_has_no_bounds() -> backcast::Result<()> {
    let sandbox = Sandbox::new();
    Tree::new().save(File::create(sandbox.path("empty"))?)?;
    let json = sandbox.json("inspect empty --html page.html");
    assert_eq!((&json["proxies"], &json["bounds"]), (&json!(0), &json!(null)));
    Ok(())
}

#[test]
fn a_list_may_have_comments_commas_and_any_line_end() {
    let sandbox = Sandbox::new();
    for line in ["0 0 0 1.5 1 1 # one", "0,0,0,1.5,1,1", "0, 0, 0, 1.5, 1, 1", "0;0;0;1,5;1;1", "0\t0\t0\t1,5\t1\t1"] {
        sandbox.write("boxes", format!("\u{feff}# boxes\r\n\r\n{line}\r\n"));
        assert_eq!(sandbox.json("inspect boxes")["bounds"]["max"], json!([1.5, 1.0, 1.0]), "{line}");
    }
}

#[test]
fn a_list_is_read_as_a_table_is() {
    let sandbox = Sandbox::new();
    for text in [
        "\"# a, b\",,\n,,,,,\n−1,0,0,1.5,1,1,",
        "sep=;\n;;;\n#0;0;0;9;9;9\n\"−1\";0;0;\"1,5\";1;1",
        "#room 2\n\t\t\n-1|0|0|1.5|1|1",
        "-1 0 0 1 1 1\u{feff}0 0 0, 1.5 1 1",
    ] {
        sandbox.write("boxes", text);
        assert_eq!(
            sandbox.json("inspect boxes")["bounds"],
            json!({ "min": [-1.0, 0.0, 0.0], "max": [1.5, 1.0, 1.0] }),
            "{text}"
        );
    }
}

#[test]
fn a_bad_list_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    for (text, message) in [
        ("0 0 0 1 1 1\n0 0 0 1 1", "boxes, line 2: a box needs 6 numbers"),
        ("0 2 0 1 1 1", "boxes, line 1: the lower corner exceeds the upper"),
        ("0 0 0 1 1 inf", "boxes, line 1: \"inf\" is not a finite number"),
        ("0 0 0 1,000 1.5 1", "boxes, line 1: \"1.5\" and \"1,000\" on line 1 differ"),
        ("0 0 0 1 1 1\n0 0 0 1,000 1 1", "boxes, line 2: the comma in \"1,000\" may mark"),
        ("0;0;0;1.000;1;1", "boxes, line 1: the point in \"1.000\" may mark"),
        ("0,0,0,1,1,1\n#N/A,0,0,1,1,1", "boxes, line 2: \"#N/A\" is not a number"),
        ("#DIV/0! 0 0 1 1 1", "boxes, line 1: \"#DIV/0!\" is not a number"),
        ("####;0;0;1;1;1", "boxes, line 1: \"####\" is not a number"),
        ("0,,0,0,1,1,1", "boxes, line 1: a box needs 6 numbers, lower x y z and upper x y z, but this has 7"),
        ("0\t\t0\t0\t1\t1\t1", "boxes, line 1: a box needs 6 numbers"),
        ("0;;0;1;1;1", "boxes, line 1: it is empty"),
        ("0 0 0 1 1 1.#INF", "boxes, line 1: \"1.#INF\" is not a number"),
        ("# nothing", "boxes holds no boxes"),
        ("BKCTTREE", "boxes: invalid file: it ends too early"),
    ] {
        sandbox.write("boxes", text);
        sandbox.assert_fails("inspect boxes", message);
    }
}
