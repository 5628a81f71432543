//! A generator together with the files that one snapshot gives it.

use std::io::Write;

use anyhow::{Result, bail};

use super::program::Program;
use crate::config::{self, generators::Generator};
use crate::derive::Project;
use crate::repo::{Entry, Mode};
use crate::text::printable;

pub struct Job<'p> {
    pub generator: &'p Generator,
    pub tools: Vec<Entry<'p>>,
    inputs: Vec<Entry<'p>>,
}

impl<'p> Job<'p> {
    pub fn new(project: &'p Project, generator: &'p Generator) -> Result<Self> {
        let Generator { output, run, .. } = generator;
        if run.is_empty() {
            bail!("{}: the generator of {output} has an empty `run`; name a program", config::FILE);
        }
        // Reading its own output, a command would never reach a fixed point.
        let is_given =
            |entry: &Entry| entry.path != output.as_str() && entry.mode != Mode::Submodule;
        let mut tools: Vec<_> =
            project.snapshot.matching(&generator.tools).filter(is_given).collect();
        let inputs = project.snapshot.matching(&generator.inputs).filter(is_given);
        let mut inputs: Vec<_> =
            inputs.filter(|entry| !generator.tools.is_match(entry.path)).collect();
        let program = Program::of(run);
        tools.extend(inputs.extract_if(.., |input| program.executes(input.path)));

        if let Some(tool) =
            tools.iter().find(|tool| project.config.outputs().any(|it| tool.path == it.as_str()))
        {
            let tool = printable(tool.path);
            bail!(
                "{}: {tool} is a derived file, so it cannot be approved as a tool of {output}; list it under `inputs`",
                config::FILE
            );
        }
        Ok(Self { generator, tools, inputs })
    }

    pub fn command_line(&self) -> String {
        let words = self.generator.run.iter().map(String::as_str);
        printable(shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default())
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Entry<'p>> + Clone {
        self.tools.iter().chain(&self.inputs)
    }

    /// What an approval covers: the definition, the code, and the names of the inputs that could
    /// take the place of a library.
    pub(super) fn code_identity(&self) -> Result<Vec<u8>> {
        let program = Program::of(&self.generator.run);
        let importable = self.inputs.iter().filter(|input| program.could_import(input.path));
        let names: Vec<_> = importable.map(|input| input.path.as_ref() as &[u8]).collect();
        identity(&(self.generator, names), self.tools.iter())
    }

    /// What decides the result: the command and every file that it sees.
    pub(super) fn run_identity(&self) -> Result<Vec<u8>> {
        identity(&self.generator.run, self.files())
    }
}

fn identity<'a>(
    head: &impl serde::Serialize,
    files: impl Iterator<Item = &'a Entry<'a>>,
) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(head)?;
    for file in files {
        write!(bytes, "\0{} {} ", file.mode as u8, file.id)?;
        bytes.extend_from_slice(file.path);
    }
    Ok(bytes)
}
