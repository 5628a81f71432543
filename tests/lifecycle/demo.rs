//! `examples/demo.sh`

use crate::sandbox::Sandbox;

#[test]
fn the_same_merge_is_wrong_without_trueup_and_right_with_it() {
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo.sh");
    let output = Sandbox::new().command("sh").arg(demo).output().unwrap();
    let shown = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{shown}{}", String::from_utf8_lossy(&output.stderr));
    let results: Vec<_> = shown.lines().filter(|line| line.contains("inventory says")).collect();
    assert_eq!(
        results,
        ["  4 tests, and the inventory says 3", "  4 tests, and the inventory says 4"]
    );
}
