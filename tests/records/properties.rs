//! Laws of merging, on seeded random documents.
//!
//! A document is modelled as cells, each a field of a record. Every format can hold such cells, and
//! each value is a word that occurs nowhere else, so the result can be searched for it.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Map, Value, json};
use trueup::merge::{Context, Driver, MergeError};

const SEEDS: u64 = 120;
const FIELDS: [&str; 3] = ["evidence", "notes", "extra"];

type Records = BTreeMap<String, BTreeMap<&'static str, String>>;

struct Format {
    driver: &'static str,
    write: fn(&Records) -> String,
    /// Whether a record that one side removes stays removed.
    removes: bool,
}

const FORMATS: [Format; 7] = [
    Format { driver: "event-log", write: event_log, removes: false },
    Format { driver: "meta", write: |all| json!(all).to_string(), removes: true },
    Format { driver: "issue-matrix", write: |all| json!({"rows": all}).to_string(), removes: true },
    Format { driver: "acceptance-matrix", write: acceptance_matrix, removes: true },
    Format { driver: "decision-index", write: decision_index, removes: true },
    Format { driver: "traces", write: traces, removes: true },
    Format { driver: "census", write: census, removes: true },
];

fn rows(records: &Records, key: &str, fixed: &Value) -> Vec<Value> {
    let row = |(id, fields): (&String, &BTreeMap<&str, String>)| {
        let mut row: Map<_, _> = fixed.as_object().unwrap().clone();
        row.insert(key.into(), json!(id));
        row.extend(fields.iter().map(|(&name, value)| (name.into(), json!(value))));
        Value::Object(row)
    };
    records.iter().map(row).collect()
}

fn event_log(records: &Records) -> String {
    let events = rows(records, "event_id", &json!({"at": "2026-03-01"}));
    events.iter().map(|event| format!("{event}\n")).collect()
}

fn acceptance_matrix(records: &Records) -> String {
    let fixed = json!({"description": "d", "proof_type": "manual"});
    json!({"criteria": rows(records, "criterion_id", &fixed)}).to_string()
}

fn decision_index(records: &Records) -> String {
    let fixed = json!({
        "input_key": "k", "question": "q", "mission_id": "m", "mission_slug": "m", "step_id": "s",
        "origin_flow": "plan", "status": "open", "created_at": "2026-03-01",
    });
    json!({"mission_id": "m", "entries": rows(records, "decision_id", &fixed)}).to_string()
}

fn traces(records: &Records) -> String {
    let mut text = String::new();
    for (id, fields) in records {
        text += &format!("## {id}\n\n");
        text.extend(fields.iter().map(|(name, value)| format!("### {name}\n{value}\n\n")));
    }
    text
}

fn census(records: &Records) -> String {
    let entry = |(path, via)| json!({"path": path, "provenance": "static-import", "via": via});
    let modules = records.iter().map(|(id, fields)| {
        (id.clone(), json!({"consumes": fields.iter().map(entry).collect::<Vec<_>>()}))
    });
    json!({"modules": modules.collect::<Map<_, _>>(), "schema_version": 1}).to_string()
}

impl Format {
    fn merge_texts(&self, [base, ours, theirs]: [&str; 3]) -> Result<Merged, MergeError> {
        let driver = Driver::named(self.driver).unwrap();
        let outcome = driver.merge(
            base.as_bytes(),
            ours.as_bytes(),
            theirs.as_bytes(),
            &Context::default(),
        )?;
        let text = String::from_utf8(outcome.merged).unwrap();
        Ok(Merged { text, notice: outcome.notice.unwrap_or_default() })
    }

    fn merge(&self, versions: [&Records; 3]) -> Result<Merged, MergeError> {
        self.merge_texts(versions.map(self.write).each_ref().map(String::as_str))
    }

    /// Edits, adds and removes among the records whose number `may_touch` allows.
    fn edit(&self, base: &Records, rng: &mut Rng, may_touch: impl Fn(u8) -> bool) -> Records {
        let mut records = base.clone();
        for _ in 0..rng.usize(1..8) {
            let (number, field) = (rng.u8(1..9), rng.choice(FIELDS).unwrap());
            let id = format!("record-{number}");
            match rng.u8(..5) {
                _ if !may_touch(number) => {}
                0 if self.removes => drop(records.remove(&id)),
                1 => drop(records.get_mut(&id).map(|fields| fields.remove(field))),
                _ => drop(records.entry(id).or_default().insert(field, word(rng))),
            }
        }
        records
    }
}

struct Merged {
    text: String,
    notice: String,
}

fn word(rng: &mut Rng) -> String {
    format!("word-{:08x}", rng.u32(..))
}

fn words(records: &Records) -> Vec<&String> {
    records.values().flat_map(BTreeMap::values).collect()
}

fn for_each_base(check: impl Fn(&Format, &Records, &mut Rng, &str)) {
    for format in &FORMATS {
        for seed in 0..SEEDS {
            let rng = &mut Rng::with_seed(seed);
            let first = Records::from([("record-0".into(), [(FIELDS[0], word(rng))].into())]);
            let base = format.edit(&format.edit(&first, rng, |_| true), rng, |_| true);
            check(format, &base, rng, &format!("{}, seed {seed}", format.driver));
        }
    }
}

#[test]
fn merging_with_an_unchanged_side_gives_the_other_side() {
    for_each_base(|format, base, rng, case| {
        let changed = &format.edit(base, rng, |_| true);
        let expected = format.merge([changed; 3]).expect(case).text;
        assert_eq!(format.merge([base, changed, base]).expect(case).text, expected, "{case}");
        assert_eq!(format.merge([base, base, changed]).expect(case).text, expected, "{case}");
    });
}

#[test]
fn changes_to_different_records_all_hold_and_merging_again_changes_nothing() {
    for_each_base(|format, base, rng, case| {
        let ours = &format.edit(base, rng, |number| number % 2 == 0);
        let theirs = &format.edit(base, rng, |number| number % 2 == 1);
        let merged = format.merge([base, ours, theirs]).expect(case).text;
        let [in_base, in_ours, in_theirs] = [base, ours, theirs].map(words);
        for word in in_base.iter().chain(&in_ours).chain(&in_theirs) {
            let stays =
                !in_base.contains(word) || in_ours.contains(word) && in_theirs.contains(word);
            assert_eq!(
                merged.matches(*word).count(),
                usize::from(stays),
                "{case}: {word} in {merged}"
            );
        }
        let [base, theirs] = [base, theirs].map(format.write);
        let again = format.merge_texts([&base, &merged, &theirs]).expect(case).text;
        assert_eq!(again, merged, "{case}");
    });
}

#[test]
fn a_new_value_is_kept_or_named_in_the_notice_or_shown_in_the_conflict() {
    for_each_base(|format, base, rng, case| {
        let [ours, theirs] = &[(); 2].map(|()| format.edit(base, rng, |_| true));
        let shown = match format.merge([base, ours, theirs]) {
            Ok(merged) => merged.text + &merged.notice,
            Err(conflict) => {
                let marked = String::from_utf8(conflict.marked).unwrap();
                assert!(marked.contains("<<<<<<<") && !conflict.reason.contains("bug"), "{case}");
                marked
            }
        };
        for word in words(ours).into_iter().chain(words(theirs)) {
            assert!(words(base).contains(&word) || shown.contains(word), "{case}: {word}: {shown}");
        }
    });
}

#[test]
fn inventory_adds_up_both_changes() {
    let line = |count: i64| format!("{{\"schema_version\": 1, \"test_file_count\": {count}}}\n");
    let inventory = Format { driver: "inventory", ..FORMATS[0] };
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let counts @ [base, ours, theirs] = [(); 3].map(|()| rng.i64(0..20));
        let merged = inventory.merge_texts(counts.map(line).each_ref().map(String::as_str));
        assert_eq!(merged.unwrap().text, line((ours + theirs - base).max(0)));
    }
}
