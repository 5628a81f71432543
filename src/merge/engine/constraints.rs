//! Checks a file against the rules that say what it may hold.

use std::ptr;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::compare::compare;
use super::merged::pointer;
use super::pattern::{Pattern, steps};
use super::rules::{Rule, Rules};
use super::tree::{Node, Value};

/// Each bound costs a search of its mapping. One with more is a table of names, not of settings.
const MOST_BOUNDS: usize = 32;

/// The findings leave list positions out, so that those of two files can be compared.
pub fn unmet_rules(root: &Node, rules: &Rules) -> Vec<String> {
    let (mut checks, mut for_collections) = (Vec::new(), Vec::new());
    for placed @ (_, rule) in rules.all() {
        match rule {
            Rule::RefersTo(_) | Rule::Reference => checks.push(placed),
            Rule::OneOf(_) | Rule::Unique(_) | Rule::Bounds => for_collections.push(placed),
            _ => {}
        }
    }
    let scalar_checks = checks.len();
    checks.append(&mut for_collections);
    let mut walk = Walk {
        root,
        checks,
        scalar_checks,
        path: vec![],
        members: FxHashMap::default(),
        findings: vec![],
    };
    walk.visit(root, root);
    walk.findings
}

struct Walk<'w> {
    root: &'w Node<'w>,
    checks: Vec<(&'w Pattern, &'w Rule<'w>)>,
    scalar_checks: usize,
    path: Vec<&'w str>,
    /// The members of each mapping that a reference has led through.
    members: FxHashMap<*const Node<'w>, FxHashMap<&'w str, &'w Node<'w>>>,
    findings: Vec<String>,
}

impl<'w> Walk<'w> {
    fn visit(&mut self, node: &'w Node<'w>, parent: &'w Node<'w>) {
        // Most values are scalars, which only the checks that come first can concern.
        let count = if node.children().is_empty() { self.scalar_checks } else { self.checks.len() };
        for at in 0..count {
            let (pattern, rule) = self.checks[at];
            if may_break(rule, node) && pattern.matches(&self.path) {
                self.check(rule, node, parent);
            }
        }
        if node.children().is_empty()
            || !self.checks.iter().any(|it| it.0.may_match_within(&self.path))
        {
            return;
        }
        for child in node.children() {
            self.path.push(if node.is_map() { &child.key } else { "*" });
            self.visit(child, node);
            self.path.pop();
        }
    }

    fn check(&mut self, rule: &Rule, node: &'w Node<'w>, parent: &'w Node<'w>) {
        let findings = match rule {
            Rule::OneOf(keys) => {
                let present = keys.iter().filter(|key| node.get(key).is_some()).collect_vec();
                let finding = || format!("{:?} cannot stand together", present);
                Vec::from_iter((present.len() > 1).then(finding))
            }
            Rule::Unique(fields) => {
                let members =
                    node.descendants().filter(|it| fields.iter().any(|field| *field == it.key));
                let repeated = members.map(|member| (&member.key, member)).duplicates();
                repeated.map(|(field, value)| format!("the {field} {value} is repeated")).collect()
            }
            Rule::Bounds => {
                let crossed = node
                    .children()
                    .iter()
                    .filter(|it| lower_bound_of(it).is_some())
                    .take(MOST_BOUNDS)
                    .filter_map(|least| {
                        let most = node.get(&format!("max{}", lower_bound_of(least)?))?;
                        compare(least, most)?
                            .is_gt()
                            .then(|| format!("{} is above {}", least.key, most.key))
                    });
                crossed.collect()
            }
            Rule::RefersTo(target) => {
                let (start, target) =
                    target.strip_prefix("/..").map_or((self.root, &**target), |it| (parent, it));
                let children = node.children().iter();
                let names = children
                    .filter_map(|it| if node.is_map() { Some(&*it.key) } else { it.as_str() });
                let names = names.chain(node.as_str());
                let missing =
                    names.filter(|&name| !self.has(start, steps(target).chain([name.into()])));
                missing.map(|name| format!("{target} has no {name:?}")).collect()
            }
            _ => {
                let target = node.as_str().and_then(|text| text.strip_prefix('#'));
                let missing = target.filter(|target| !self.has(self.root, steps(target)));
                Vec::from_iter(missing.map(|target| format!("there is nothing at {target:?}")))
            }
        };
        let path = &self.path;
        self.findings
            .extend(findings.iter().map(|finding| format!("{}: {finding}", pointer(path))));
    }

    fn has(&mut self, start: &'w Node<'w>, mut steps: impl Iterator<Item = String>) -> bool {
        let step_into = |node: &'w Node<'w>, step: String| {
            if node.is_list() {
                return node.children().get(step.parse::<usize>().ok()?);
            }
            let by_key = || node.children().iter().map(|member| (&*member.key, member)).collect();
            self.members.entry(ptr::from_ref(node)).or_insert_with(by_key).get(&*step).copied()
        };
        steps.try_fold(start, step_into).is_some()
    }
}

/// Cheaper than a pattern, and false for nearly every value.
fn may_break(rule: &Rule, node: &Node) -> bool {
    match rule {
        Rule::OneOf(_) => node.children().len() > 1,
        Rule::Reference => node.as_str().is_some_and(|text| text.starts_with("#/")),
        Rule::Bounds => node.children().iter().any(|member| lower_bound_of(member).is_some()),
        _ => !node.children().is_empty() || node.as_str().is_some(),
    }
}

/// `Size` for `minSize: 3`.
fn lower_bound_of<'n>(member: &'n Node) -> Option<&'n str> {
    member
        .key
        .strip_prefix("min")
        .filter(|_| matches!(member.value, Value::Number(_) | Value::Literal(_)))
}
