//! A link: one file's use of others, in any language.

use crate::config::census::Provenance;

/// A file's number in its snapshot.
pub type FileId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub kind: LinkKind,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    File(FileId),
    Folder(Vec<u8>, Members),
    /// The files that are no sources and whose path resembles this text.
    DataLike(Vec<u8>),
}

/// Which of the files in a folder, at any depth.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Members {
    All,
    /// Those that are no sources.
    Data,
    /// Those that are not run as tests.
    NoTests,
    /// Those whose path from the folder starts and ends in this way.
    Between(String, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkKind {
    // These have a provenance, and so make the census.
    Imports,
    NamesModule,
    Reads,
    Lists,
    NamesPath,
    Opened,
    /// Imports from outside the import roots, by a pattern or as a command.
    Loads,
    /// A framework finds the other file by its place.
    Discovers,
    InPackage,
    /// The other file lies above this test, and sets it up.
    RunsUnder,
    /// The test runner's settings load the other file for every test.
    RunsWith,
    /// A path in some other form than a string from the root.
    Mentions,
    /// Enough to select a test, but not to be sure that no other test needs the file.
    MayUse,
}

impl LinkKind {
    pub fn provenance(self) -> Option<Provenance> {
        match self {
            Self::Imports | Self::NamesModule => Some(Provenance::StaticImport),
            Self::Reads | Self::Lists => Some(Provenance::StaticRead),
            Self::NamesPath => Some(Provenance::StaticLiteral),
            Self::Opened => Some(Provenance::Runtime),
            _ => None,
        }
    }

    /// Whether the other file is loaded as code. If not, it is known by its path, and may be data.
    pub fn is_import(self) -> bool {
        self.is_implicit()
            || matches!(self, Self::Imports | Self::NamesModule | Self::Loads | Self::Discovers)
    }

    /// Whether the other file runs with this one only because of where they lie.
    pub fn is_implicit(self) -> bool {
        matches!(self, Self::InPackage | Self::RunsUnder | Self::RunsWith)
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Imports => "imports",
            Self::NamesModule | Self::NamesPath | Self::Mentions => "names",
            Self::Reads => "reads",
            Self::Lists => "lists the folder of",
            Self::Opened => "was seen to open",
            Self::Loads => "loads",
            Self::Discovers => "lets a framework find",
            Self::InPackage => "is in the package of",
            Self::RunsUnder => "runs under",
            Self::RunsWith => "runs with",
            Self::MayUse => "may use",
        }
    }
}

/// How much of its target a link depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Needs {
    Text,
    /// Lists of tests are common, and few of their readers run them.
    CodeUnlessTest,
    /// The text, and all that the target uses in turn when it runs.
    Code,
}
