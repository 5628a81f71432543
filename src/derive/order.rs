//! Which steps must wait for which.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::inventory;
use super::steps::Step;
use crate::config::{self, Config};
use crate::repo::Snapshot;

/// The steps, each with those whose tracked files it reads. There is no cycle.
pub(super) struct Order(Vec<(Step, Vec<Step>)>);

impl Order {
    pub fn of(
        config: &Config,
        snapshot: &Snapshot,
        is_wanted: impl Fn(Step) -> bool,
    ) -> Result<Self> {
        let inventory = config.inventory.iter().filter(|it| inventory::is_wanted(snapshot, it));
        // Generators go as early as they can, since the registry may name tests anywhere.
        let generators = (0..config.generators.len()).map(Step::Generator);
        let scans = [Step::Census, Step::Isolation, Step::Profiles];
        let scans = scans.into_iter().filter(|step| step.feature().is_on(config));
        let steps = inventory.map(|_| Step::Inventory).chain(generators).chain(scans);
        let steps = steps.filter(|&step| is_wanted(step)).collect_vec();

        let mut needs = steps.iter().map(|&step| (step, Vec::new())).collect_vec();
        for &writer in steps.iter().filter(|_| steps.len() > 1) {
            let written = writer.products(config, snapshot);
            for (reader, needs) in needs.iter_mut().filter(|(reader, _)| *reader != writer) {
                if written.iter().any(|path| reader.waits_for(writer, path, config)) {
                    needs.push(writer);
                }
            }
        }
        let (order, mut done) = (Self(needs), Vec::new());
        while done.len() < steps.len() {
            let ready = order.next(|step| done.contains(&step));
            if ready.is_empty() {
                let waiting = steps.iter().filter(|step| !done.contains(step));
                let names = waiting.filter_map(|step| step.name(config)).join(", ");
                bail!(
                    "{}: a cycle: each of {names} waits for another output; narrow the `inputs`",
                    config::FILE
                );
            }
            done.extend(ready);
        }
        Ok(order)
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.0.iter().map(|(step, _)| *step)
    }

    pub fn needs(&self, step: Step) -> impl Iterator<Item = Step> {
        self.0
            .iter()
            .filter(move |(it, _)| *it == step)
            .flat_map(|(_, needs)| needs.iter().copied())
    }

    /// The first step that is ready or, if that is a generator, every one that is.
    pub fn next(&self, is_done: impl Fn(Step) -> bool) -> Vec<Step> {
        let ready = self
            .0
            .iter()
            .filter(|(step, needs)| !is_done(*step) && needs.iter().all(|&it| is_done(it)));
        let mut ready = ready.map(|(step, _)| *step).peekable();
        match ready.peek() {
            Some(Step::Generator(_)) => {
                ready.filter(|it| matches!(it, Step::Generator(_))).collect()
            }
            _ => ready.take(1).collect(),
        }
    }
}
