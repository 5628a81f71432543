//! A folder of hook files, in which ours take their places and keep other people's running.
//!
//! A displaced hook moves to the annex, a sibling folder with links to everything else. So it keeps
//! its name, and finds what it used to find beside and above itself.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::owner::Owner;
use super::programs::Programs;
use super::shell::{Script, appended};
use crate::signals::Deferral;
use crate::{atomic, terminal};

pub struct HookFolder {
    pub path: PathBuf,
}

impl HookFolder {
    /// Whose hook this would be without us.
    pub fn owner_without_us(&self, hook: &str) -> Owner {
        match Owner::of(&self.path.join(hook)) {
            Owner::Trueup => self.displaced(hook).map_or(Owner::Nobody, |file| Owner::of(&file)),
            owner => owner,
        }
    }

    /// Where our file has to be for git to reach it.
    pub fn place_of(&self, hook: &str) -> PathBuf {
        let file = self.path.join(hook);
        match Owner::of(&file) == Owner::PreCommit && is_executable(&file) {
            true => file.with_extension("legacy"),
            false => file,
        }
    }

    /// Puts our file in its place. Returns whether anything changed.
    pub fn occupy(&self, hook: &str, programs: &Programs, forwards: bool) -> Result<bool> {
        let place = self.place_of(hook);
        let _signals = Deferral::begin();
        self.try_to_occupy(hook, &place, programs, forwards).with_context(|| {
            format!("cannot write {} (check that its folder is writable)", place.display())
        })
    }

    fn try_to_occupy(
        &self,
        hook: &str,
        place: &Path,
        programs: &Programs,
        forwards: bool,
    ) -> Result<bool> {
        for stray in self.our_files(hook).filter(|file| file != place) {
            self.give_back(hook, &stray)?;
        }
        if self.is_disowned(hook) {
            fs::remove_file(self.annex().join(hook))?;
        }
        let displaces = Owner::of(place).is_foreign();
        let displaced = if displaces { Some(place.to_owned()) } else { self.displaced(hook) };
        let text = programs.hook_file(&Script {
            name: hook,
            displaced: displaced.as_ref().map(|_| namesake(Path::new(hook), &self.annex())),
            displaced_is_lefthook: displaced.is_some_and(|it| Owner::of(&it) == Owner::Lefthook),
            forwards,
        });
        let old = if Owner::of(place) == Owner::Trueup { fs::read(place)? } else { Vec::new() };
        let text = [text.as_bytes(), appended(&old)].concat();
        if is_executable(place) && old == text {
            return Ok(false);
        }

        // Written in full before the other hook moves, so that a failure leaves that one running.
        fs::create_dir_all(&self.path)?;
        let mut ours = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o777))
            .tempfile_in(&self.path)?;
        ours.write_all(&text)?;
        if displaces {
            self.displace(hook, place)?;
        }
        ours.persist(place)?;
        Ok(true)
    }

    fn displace(&self, hook: &str, place: &Path) -> Result<()> {
        let annex = self.annex().join(hook);
        fs::create_dir_all(self.annex())?;
        // Another installer has overwritten our file, and so the hook that it stood for.
        if self.displaced(hook).is_some_and(|old| !is_copy(&old, place)) {
            self.retire(hook, &annex)?;
        }
        Ok(fs::rename(place, annex)?)
    }

    /// Lets the displaced hooks find their old neighbours.
    pub fn link_neighbours(&self) -> Result<()> {
        if !self.annex().is_dir() {
            return Ok(());
        }
        for file in files_in(&self.path) {
            let Some(name) = file.file_name() else { continue };
            let annex = self.annex().join(name);
            let is_sample = file.extension().is_some_and(|it| it == "sample");
            if is_sample || Owner::of(&file) == Owner::Trueup || Owner::of(&annex) != Owner::Nobody
            {
                continue;
            }
            // `find "$0.d"` would not follow a link, so this folder goes along with its hook.
            let hook = name.to_str().and_then(|name| name.strip_suffix(".d"));
            if file.is_dir() && hook.is_some_and(|hook| self.displaced(hook).is_some()) {
                fs::rename(&file, &annex).and_then(|()| link(&file, &self.annex()))
            } else {
                link(&annex, &self.path)
            }
            .with_context(|| format!("cannot make {}", annex.display()))?;
        }
        Ok(())
    }

    /// Removes our files and puts back what they displaced. Returns whether there were any.
    pub fn vacate(&self) -> Result<bool> {
        let _signals = Deferral::begin();
        self.try_to_vacate().with_context(|| {
            format!("cannot restore {} (check that it is writable)", self.path.display())
        })
    }

    fn try_to_vacate(&self) -> Result<bool> {
        let mut changed = false;
        for file in files_in(&self.path) {
            let hook = file.file_stem().unwrap_or_default().to_string_lossy();
            if self.our_files(&hook).any(|ours| ours == file) {
                self.give_back(&hook, &file)?;
                changed = true;
            }
        }
        for file in files_in(&self.annex()) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let place = self.path.join(&*name);
            if is_link(&place, &self.annex()) {
                fs::remove_file(&place)?;
            }
            if self.displaced(&name).is_none() || is_copy(&file, &place) || self.is_disowned(&name)
            {
                fs::remove_file(&file)?;
            } else if Owner::of(&place) == Owner::Nobody {
                fs::create_dir_all(&self.path)?;
                fs::rename(&file, place)?;
            } else {
                self.retire(&name, &file)?;
            }
        }
        Ok(fs::remove_dir(self.annex()).is_ok() || changed)
    }

    /// Hook managers rename our file as they would have renamed the one that it displaced.
    fn our_files(&self, hook: &str) -> impl Iterator<Item = PathBuf> {
        let files = ["", "legacy", "old"].map(|ending| self.path.join(hook).with_extension(ending));
        files.into_iter().filter(|file| Owner::of(file) == Owner::Trueup)
    }

    fn give_back(&self, hook: &str, our_file: &Path) -> Result<()> {
        let lines = appended(&fs::read(our_file)?).to_owned();
        if lines.trim().is_empty() {
            fs::remove_file(our_file)?;
        } else {
            atomic::write(our_file, &[b"#!/bin/sh\n", &lines[..]].concat())?;
        }
        let Some(displaced) = self.displaced(hook) else { return Ok(()) };
        if our_file.exists() {
            self.retire(hook, our_file)?;
        }
        Ok(fs::rename(displaced, our_file)?)
    }

    /// Keeps the loser of two hooks that want one place.
    fn retire(&self, hook: &str, loser: &Path) -> Result<()> {
        let mut file = self.path.join(hook);
        while Owner::of(&file) != Owner::Nobody {
            file.add_extension("replaced");
        }
        fs::rename(loser, &file)?;
        terminal::warn(format_args!(
            "two {hook} hooks want one file, so one no longer runs; it is kept as {}",
            file.display()
        ));
        Ok(())
    }

    /// Lefthook takes our file for its own, so it has meant to replace or remove the one we hold.
    fn is_disowned(&self, hook: &str) -> bool {
        self.our_files(hook).next().is_none()
            && self.displaced(hook).is_some_and(|file| Owner::of(&file) == Owner::Lefthook)
    }

    fn displaced(&self, hook: &str) -> Option<PathBuf> {
        let file = self.annex().join(hook);
        (file.symlink_metadata().is_ok() && !is_link(&file, &self.path)).then_some(file)
    }

    fn annex(&self) -> PathBuf {
        self.path.with_added_extension("before-trueup")
    }
}

pub fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok() && path.is_file()
}

/// Some installers write the time into a comment.
fn is_copy(one: &Path, other: &Path) -> bool {
    let is_code = |line: &&[u8]| !line.starts_with(b"# ");
    let (Ok(one), Ok(other)) = (fs::read(one), fs::read(other)) else { return false };
    one.lines().filter(is_code).eq(other.lines().filter(is_code))
}

/// Makes `file` a link to its namesake in a sibling folder.
fn link(file: &Path, sibling: &Path) -> io::Result<()> {
    symlink(namesake(file, sibling), file)
}

fn is_link(file: &Path, sibling: &Path) -> bool {
    file.read_link().is_ok_and(|to| to == namesake(file, sibling))
}

/// The file of the same name in a sibling folder, by its path from the file's own folder.
fn namesake(file: &Path, sibling: &Path) -> PathBuf {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_owned();
    Path::new("..").join(name(sibling)).join(name(file))
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect::<Vec<_>>().into_iter()
}
