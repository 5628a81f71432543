//! Checks a file against the rules that say what it may hold.

use std::ptr;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::merged::pointer;
use super::pattern::{Pattern, steps};
use super::rules::{Rule, Rules};
use super::tree::Node;

/// The findings leave list positions out, so that those of two files can be compared.
pub fn unmet_rules(root: &Node, rules: &Rules) -> Vec<String> {
    let is_check =
        |rule: &Rule| matches!(rule, Rule::OneOf(_) | Rule::RefersTo(_) | Rule::Reference);
    let checks = rules.all().filter(|(_, rule)| is_check(rule)).collect();
    let mut walk =
        Walk { root, checks, path: vec![], members: FxHashMap::default(), findings: vec![] };
    walk.visit(root);
    walk.findings
}

struct Walk<'w> {
    root: &'w Node<'w>,
    checks: Vec<(&'w Pattern, &'w Rule<'w>)>,
    path: Vec<&'w str>,
    /// The members of each mapping that a reference has led through.
    members: FxHashMap<*const Node<'w>, FxHashMap<&'w str, &'w Node<'w>>>,
    findings: Vec<String>,
}

impl<'w> Walk<'w> {
    fn visit(&mut self, node: &'w Node<'w>) {
        for at in 0..self.checks.len() {
            let (pattern, rule) = self.checks[at];
            if may_break(rule, node) && pattern.matches(&self.path) {
                self.check(rule, node);
            }
        }
        if node.children().is_empty()
            || !self.checks.iter().any(|it| it.0.may_match_within(&self.path))
        {
            return;
        }
        for child in node.children() {
            self.path.push(if node.is_map() { &child.key } else { "*" });
            self.visit(child);
            self.path.pop();
        }
    }

    fn check(&mut self, rule: &Rule, node: &Node) {
        let findings = match rule {
            Rule::OneOf(keys) => {
                let present = keys.iter().filter(|key| node.get(key).is_some()).collect_vec();
                let finding = || format!("{:?} cannot stand together", present);
                Vec::from_iter((present.len() > 1).then(finding))
            }
            Rule::RefersTo(target) => {
                let children = node.children().iter();
                let names = children
                    .filter_map(|it| if node.is_map() { Some(&*it.key) } else { it.as_str() });
                let names = names.chain(node.as_str());
                let missing = names.filter(|&name| !self.has(steps(target).chain([name.into()])));
                missing.map(|name| format!("{target} has no {name:?}")).collect()
            }
            _ => {
                let target = node.as_str().and_then(|text| text.strip_prefix('#'));
                let missing = target.filter(|target| !self.has(steps(target)));
                Vec::from_iter(missing.map(|target| format!("there is nothing at {target:?}")))
            }
        };
        let path = &self.path;
        self.findings
            .extend(findings.iter().map(|finding| format!("{}: {finding}", pointer(path))));
    }

    fn has(&mut self, mut steps: impl Iterator<Item = String>) -> bool {
        let step_into = |node: &'w Node<'w>, step: String| {
            if node.is_list() {
                return node.children().get(step.parse::<usize>().ok()?);
            }
            let by_key = || node.children().iter().map(|member| (&*member.key, member)).collect();
            self.members.entry(ptr::from_ref(node)).or_insert_with(by_key).get(&*step).copied()
        };
        steps.try_fold(self.root, step_into).is_some()
    }
}

/// Cheaper than a pattern, and false for nearly every value.
fn may_break(rule: &Rule, node: &Node) -> bool {
    match rule {
        Rule::OneOf(_) => node.is_map(),
        Rule::Reference => node.as_str().is_some_and(|text| text.starts_with("#/")),
        _ => true,
    }
}
