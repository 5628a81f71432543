//! One file of the merged tree, for a driver that git has started and that cannot go on alone.

use std::collections::{HashMap, HashSet};
use std::{env, fs};

use anyhow::{Context as _, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::completion::{self, Goal};
use super::drivers::MergeState;
use super::file_merge::{self, FileMerge, Resolution};
use super::inputs::Inputs;
use super::merger::Merger;
use super::{merge_tree, under_way};
use crate::atomic;
use crate::config::Config;
use crate::locks;
use crate::merge::drivers::generated::REMEDY;
use crate::merge::{Context, Driver, MergeError, Outcome};
use crate::repo::{FileState, ObjectId, Repo};
use crate::runner::Trust;

const UNKNOWN_MERGE: &str = "git does not tell which commits it is merging";
const NOT_GENERATED: &str = "the merged .trueup.yml has no generator that writes it; merge by hand";

/// What one merge made of the files on which their drivers stopped. Each driver is a process of
/// its own, so the first to ask leaves this for the others.
#[derive(Deserialize, Serialize)]
struct Answers {
    merge: String,
    /// Git merges files in a fixed order. When this one asks again, git has started over, and a
    /// tool may have been approved or mended since.
    first_asker: Vec<u8>,
    files: Vec<Answer>,
}

#[derive(Deserialize, Serialize)]
struct Answer {
    question: Question,
    /// The file and its notice.
    result: Result<(FileState, Option<String>), Refusal>,
}

#[derive(Deserialize, Serialize)]
struct Question {
    path: Vec<u8>,
    /// Base, ours and theirs. A base that git has made of several is in no tree, and is left out.
    blobs: Vec<String>,
}

impl Question {
    fn of(file: &FileMerge, has_several_bases: bool) -> Option<Self> {
        let blobs = file.contents?.blobs.into_iter().skip(has_several_bases.into());
        Some(Self { path: file.path.to_vec(), blobs: blobs.map(|id| id.to_string()).collect() })
    }

    fn is(&self, path: &[u8], blobs: [ObjectId; 3]) -> bool {
        self.path == path && blobs.map(|id| id.to_string()).ends_with(&self.blobs)
    }
}

/// The fields of a [`Resolution::Conflict`].
type Refusal = (String, Option<[FileState; 2]>);

/// Whether the merged tree may hold the answer when `driver` stops on `path`.
pub fn serves(driver: Driver, path: &[u8]) -> bool {
    driver.name == "generated" || locks::is_lock_file(path)
}

/// Takes up a file on which its driver has `stopped`. The conflict stays unless the merged tree
/// is known and has the file.
pub fn file_from_merged_tree(
    texts: [&[u8]; 3],
    context: &Context,
    mut stopped: MergeError,
) -> Result<Outcome, MergeError> {
    let mut attempt = || {
        ensure!(env::var_os(merge_tree::NESTED).is_none(), UNKNOWN_MERGE);
        let repo = Repo::for_hook()?;
        match answer(&repo, texts, context)? {
            Ok((file, notice)) => Ok(Some(Outcome { merged: repo.blob(file.id)?, notice })),
            Err((reason, regenerated)) => {
                stopped.reason = reason;
                if let Some(sides) = regenerated {
                    stopped.marked = file_merge::marked(&repo, texts[0], sides, context)?;
                }
                anyhow::Ok(None)
            }
        }
    };
    match attempt() {
        Ok(Some(outcome)) => return Ok(outcome),
        Ok(None) => {}
        Err(error) => {
            stopped.reason =
                format!("{}\n{error:#}", stopped.reason.trim_suffix(REMEDY).trim_end());
        }
    }
    if !["trueup solve", NOT_GENERATED].iter().any(|advice| stopped.reason.contains(advice)) {
        stopped.reason += &format!("\n{REMEDY}");
    }
    Err(stopped)
}

fn answer(
    repo: &Repo,
    texts: [&[u8]; 3],
    context: &Context,
) -> Result<Result<(FileState, Option<String>), Refusal>> {
    let [base, ours, theirs] = texts.map(|text| repo.blob_id(text));
    let blobs = [base?, ours?, theirs?];
    let guesses = under_way::guesses(repo, &context.labels)?;
    let (merge, store) = (format!("{guesses:?}"), repo.git_dir().join("trueup/merged-files"));

    let stored = fs::read(&store).ok().and_then(|it| serde_json::from_slice::<Answers>(&it).ok());
    let answers = match stored.filter(|it| it.merge == merge && it.first_asker != *context.path) {
        Some(answers) => answers,
        None => {
            let files = merge_whole(repo, &guesses, &context.path, blobs)?;
            let answers = Answers { merge, first_asker: context.path.to_vec(), files };
            // Without the file, the others are only slower.
            if answers.files.len() > 1 {
                let _ = atomic::write_unflushed(&store, &serde_json::to_vec(&answers)?);
            } else {
                let _ = fs::remove_file(&store);
            }
            answers
        }
    };
    let answer = answers.files.into_iter().find(|answer| answer.question.is(&context.path, blobs));
    Ok(answer.context(UNKNOWN_MERGE)?.result)
}

/// A guess is believed only if it alone has these very `blobs` at `path`.
fn merge_whole(
    repo: &Repo,
    guesses: &[Inputs],
    path: &[u8],
    blobs: [ObjectId; 3],
) -> Result<Vec<Answer>> {
    let merger = Merger::new(repo, Trust::ThisClone);
    let fits = |state: &MergeState| {
        let questions = state.files.iter().map(|it| Question::of(it, state.has_several_bases));
        questions.flatten().any(|question| question.is(path, blobs))
    };
    let states: Vec<_> = guesses.iter().map(|&guess| merger.start(guess)).try_collect()?;
    let Ok(state) = states.into_iter().filter(fits).exactly_one() else { bail!(UNKNOWN_MERGE) };
    let has_several_bases = state.has_several_bases;

    let unconfigured = Config::default();
    let config = state.config.as_ref().unwrap_or(&unconfigured);
    let paths = state.files.iter().map(|file| file.path.clone());
    let written: HashSet<_> = paths.filter(|path| !completion::may_resolve(config, path)).collect();
    let by_drivers: HashMap<_, _> =
        state.files.iter().map(|it| (it.path.clone(), it.merged_blob())).collect();
    let files = merger.complete(state, Goal::Conflicts)?.files;
    // A package manager may change `go.mod` along with `go.sum`, and git has its result already.
    let is_out_of_reach = |file: &FileMerge| {
        by_drivers.get(&file.path).is_none_or(|blob| blob.is_some() && *blob != file.merged_blob())
    };
    let has_side_effects = files.iter().any(is_out_of_reach);

    let mut answers = Vec::new();
    for file in files {
        let Some(question) = Question::of(&file, has_several_bases) else { continue };
        let result = match file.resolution {
            Resolution::Merged { .. } if has_side_effects && locks::is_lock_file(&file.path) => {
                Err((
                    "its package manager changes other files too; run `trueup solve`".into(),
                    None,
                ))
            }
            Resolution::Merged { file: Some(merged), notice } => Ok((merged, notice)),
            Resolution::Merged { file: None, .. } => {
                Err(("its generator no longer writes it; `trueup solve` deletes it".into(), None))
            }
            Resolution::Conflict { reason, .. } if written.contains(&file.path) => {
                Err((format!("{reason}\n{NOT_GENERATED}"), None))
            }
            Resolution::Conflict { reason, regenerated } => Err((reason, regenerated)),
        };
        let made = result.as_ref().map_or_else(
            |(_, sides)| sides.as_slice().as_flattened(),
            |(file, _)| std::slice::from_ref(file),
        );
        made.iter().try_for_each(|file| repo.store_blob(file.id))?;
        answers.push(Answer { question, result });
    }
    Ok(answers)
}
