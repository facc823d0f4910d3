//! Loads a tree in either of Box3D's formats, which have no checksum.
#![no_main]

use backcast::Tree;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(tree) = Tree::load_box3d(input) {
        let mut saved = Vec::new();
        tree.save_box3d(&mut saved).unwrap();
        assert_eq!(Tree::load_box3d(&saved[..]).unwrap().len(), tree.len());
        backcast_fuzz::exercise(tree);
    }
});
