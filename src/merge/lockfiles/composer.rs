//! `composer.lock`. Its `content-hash` needs no rule: two new ones conflict.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::packages::{self, field, members};
use crate::merge::engine::{Node, Rule, Rules, Versions};
use crate::merge::policy::Policy;

pub struct Composer;

const LISTS: [&str; 2] = ["packages", "packages-dev"];

impl Policy for Composer {
    fn rules(&self, _: Versions) -> Rules<'_> {
        // An entry is a copy of one release's metadata, so two of them do not mix.
        LISTS.iter().fold(Rules::new(), |rules, list| rules.at(&format!("/{list}/*"), Rule::Atomic))
    }

    /// Composer's constraints are a language of their own, so only names are checked.
    fn faults(&self, data: &Node) -> Vec<String> {
        let all = || LISTS.iter().flat_map(|list| members(data, list));
        let stand_ins =
            all().flat_map(|package| ["replace", "provide"].map(|key| members(package, key)));
        let names = all().map(|package| field(package, "name"));
        let available: FxHashSet<_> = names
            .clone()
            .chain(stand_ins.flatten().map(|name| &*name.key))
            .map(str::to_lowercase)
            .collect();
        let mut faults =
            names.duplicates().map(|name| format!("{name} would be locked twice")).collect_vec();
        for package in all() {
            // A name with no vendor is the platform's, such as `php` or `ext-json`.
            let required = members(package, "require").iter().filter(|name| name.key.contains('/'));
            let lacking = required.filter(|name| !available.contains(&name.key.to_lowercase()));
            faults.extend(lacking.map(|name| packages::missing(field(package, "name"), &name.key)));
        }
        faults
    }
}
