//! Editing a shard in place.

use anyhow::Result;
use itertools::Itertools;

use super::scan::Key;
use super::shard::{Row, Shard, TRANSITIONAL};
use crate::derive::python::sites::Kind;

fn row(name: &str) -> String {
    format!("file: a.py, qualname: {name}, kind: cwd, count: 2, class: c")
}

/// Sets the count of each row in turn, and adds a row for each count beyond them.
fn edit(text: &str, counts: &[usize]) -> Result<String> {
    let mut shard = Shard::parse("S1.yaml".into(), text.into())?;
    for (at, &count) in counts.iter().enumerate() {
        let key =
            Key { file: "b: \"\u{85}.py".into(), qualname: format!("<{at}>"), kind: Kind::Path };
        match shard.rows.get_mut(at) {
            Some(row) => row.count = count,
            None => shard.rows.push(Row::transitional(key, count)),
        }
    }
    shard.drop_rows(|row| row.count == 0);
    Ok(String::from_utf8(shard.render()?)?)
}

fn layouts() -> Vec<String> {
    let [a, b] = ["a", "b"].map(row);
    let [block_a, block_b] = [&a, &b].map(|row| row.replace(", ", "\n  "));
    vec![
        format!(
            "# 1\nrows: # 2\n# 3\n- {block_a}\n  reason: |\n    why\n\n# 4\n- {block_b}\nshard: S1\n"
        ),
        format!("# 1\n# 2\nrows:\n    # 3\n    - {{{a}}}\n    # 4\n    - {{{b}}}\n"),
        format!("# 1\nrows: [ # 2\n  # 3\n  {{{a}}},\n  # 4\n  {{{b}}}\n  ]\n"),
        format!("--- # 1\n# 2\n{{rows: [{{{a}}}, {{{b}}}]}} # 3\n# 4\n"),
    ]
}

/// `render` itself checks that the result holds the wanted rows.
#[test]
fn every_edit_works_in_every_layout_and_keeps_its_comments() {
    for layout in layouts() {
        let saved = [
            layout.replace('\n', "\r\n"),
            format!("\u{feff}{layout}"),
            layout.trim_end().into(),
            layout,
        ];
        for (text, counts) in
            saved.iter().cartesian_product((0..3).map(|_| 0..3).multi_cartesian_product())
        {
            let counts = counts.strip_suffix(&[0]).unwrap_or(&counts);
            let edited =
                edit(text, counts).unwrap_or_else(|error| panic!("{counts:?} {text}: {error}"));
            assert!((1..=4).all(|n| edited.contains(&format!("# {n}"))), "{edited}");
            assert_eq!(edited.starts_with('\u{feff}'), text.starts_with('\u{feff}'));
            assert!(
                !text.contains('\r')
                    || edited.matches('\n').count() == edited.matches("\r\n").count()
            );
        }
    }
}

#[test]
fn rows_can_be_added_to_a_shard_that_has_none() {
    for text in
        ["", "shard: S1", "rows:", "rows: ~\n", "rows: [] # none\nshard: S1\n", "{rows: []}"]
    {
        assert_eq!(edit(text, &[1, 2]).unwrap().matches(TRANSITIONAL).count(), 2, "{text}");
    }
}

#[test]
fn an_emptied_list_stays_a_list() {
    let text = format!("shard: S1\nrows:\n  - {{{}}}\n", row("a"));
    assert_eq!(edit(&text, &[0]).unwrap(), "shard: S1\nrows: []\n");
}

#[test]
fn an_edit_that_would_reach_another_row_is_refused() {
    let text =
        format!("rows:\n- {{{}, reason: &why x}}\n- {{{}, reason: *why}}\n", row("a"), row("b"));
    assert!(edit(&text, &[1, 0]).is_ok());
    assert!(edit(&text, &[0, 2]).unwrap_err().to_string().contains("aliases"));
}
