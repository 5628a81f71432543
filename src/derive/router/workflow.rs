//! Finding the filters: inline in a workflow, in a file that its step names, or in the file itself.

use anyhow::{Result, bail};

use super::filters::Source;
use super::group::{Group, Quantifier};
use crate::config::RepoPath;
use crate::yaml::Value;

const ACTION: &str = "dorny/paths-filter";

pub fn groups(
    path: &RepoPath,
    bytes: &[u8],
    read: impl Fn(&RepoPath) -> Result<Option<Vec<u8>>>,
) -> Result<Vec<Group>> {
    let file = Source::parse(path, bytes)?;
    let Some(steps) = steps(&file.data) else { return file.groups(Quantifier::default()) };
    let mut groups = Vec::new();
    for step in steps.into_iter().filter(|step| uses_the_action(step)) {
        groups.extend(groups_of_step(&file, step, &read)?);
    }
    if groups.is_empty() {
        bail!("{path}:1: no step uses {ACTION}; set `census.router` to the workflow that has one");
    }
    Ok(groups)
}

/// The steps of a workflow or of a composite action; none if the file is neither.
fn steps(file: &Value) -> Option<Vec<&Value>> {
    let jobs = file["jobs"].as_mapping().into_iter().flat_map(|jobs| jobs.values());
    let jobs: Vec<_> = jobs.chain([&file["runs"]]).filter(|job| job.is_mapping()).collect();
    let steps = jobs.iter().filter_map(|job| job["steps"].as_sequence()).flatten();
    (!jobs.is_empty()).then(|| steps.collect())
}

fn uses_the_action(step: &Value) -> bool {
    let action = step["uses"].as_str().and_then(|uses| uses.split('@').next());
    action.is_some_and(|action| action.eq_ignore_ascii_case(ACTION))
}

fn groups_of_step(
    file: &Source,
    step: &Value,
    read: impl Fn(&RepoPath) -> Result<Option<Vec<u8>>>,
) -> Result<Vec<Group>> {
    let input = |name: &str| step["with"][name].as_str();
    let quantifier = match input("predicate-quantifier").unwrap_or_default().trim() {
        "" | "some" => Quantifier::Some,
        "every" => Quantifier::Every,
        "some-with-excludes" => Quantifier::SomeWithExcludes,
        other => bail!(
            "{}: unknown predicate-quantifier `{other}`; use some, every or some-with-excludes",
            file.place_of(other, 1)
        ),
    };
    let Some(filters) = input("filters") else {
        let place = file.place_of(step["uses"].as_str().unwrap_or_default(), 1);
        bail!("{place}: this step has no text as its `filters` input; write `filters: |`");
    };
    // This is how the action tells filters from the name of a file.
    if filters.trim().contains(['\n', ':']) {
        // Blank lines in front make every line number that of the workflow.
        let text = "\n".repeat(file.line_of(filters, 1).unwrap_or(1) - 1) + filters;
        return Source::parse(file.path, text.as_bytes())?.groups(quantifier);
    }
    let named = format!("./{}/{}", input("working-directory").unwrap_or(""), filters.trim());
    if let Ok(path) = RepoPath::try_from(named)
        && let Some(bytes) = read(&path)?
    {
        return Source::parse(&path, &bytes)?.groups(quantifier);
    }
    bail!(
        "{}: the filters file `{}` is not tracked; correct the name, or `git add` it",
        file.place_of(filters, 1),
        filters.trim()
    )
}
