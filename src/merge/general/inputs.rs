//! The three versions of a file, parsed.

use crate::merge::engine::{Side, Sides, Style, Versions};
use crate::merge::formats::{Document, Format, ReadError, yaml};
use crate::merge::parallel::both;

pub struct Inputs<'a> {
    format: Format,
    /// There is no base if both sides added the file.
    pub documents: Sides<Option<Document<'a>>>,
    /// Whether some side has several YAML documents, so that all are read as lists of them.
    are_streams: bool,
    /// Whether the merged file will lack the final newline that its text has.
    result_is_cut: bool,
}

impl<'a> Inputs<'a> {
    /// `are_cut` says which files lack the final newline that their texts have.
    pub fn read(
        format: Format,
        texts: Sides<&'a str>,
        are_cut: Sides<bool>,
    ) -> Result<Self, (Side, ReadError)> {
        let read = |side: Side, other: Option<&Document<'a>>| {
            let is_missing = side == Side::Base && texts.base.trim_ascii_start().is_empty();
            let document = (!is_missing).then(|| format.read(texts[side], other));
            document.transpose().map_err(|error| (side, error))
        };
        let (base, (ours, theirs)) = if format.shares_values(texts.base) {
            let base = read(Side::Base, None);
            let other = base.as_ref().ok().and_then(Option::as_ref);
            let branches = (read(Side::Ours, other), read(Side::Theirs, other));
            (base, branches)
        } else {
            let branches =
                || both(texts.ours, || read(Side::Ours, None), || read(Side::Theirs, None));
            both(texts.base, || read(Side::Base, None), branches)
        };
        let documents = Sides { ours: ours?, theirs: theirs?, base: base? };
        let is_stream = |document: &Document| document.root.source.style == Style::Documents;
        let are_streams = documents.as_ref().into_iter().flatten().any(is_stream);
        let documents = documents
            .zip(are_cut)
            .map(|(document, is_cut)| Some(adapt(document?, are_streams, is_cut)));
        let result_is_cut = are_cut[are_cut.choose_or_ours()];
        Ok(Self { format, documents, are_streams, result_is_cut })
    }

    /// Reads a merge of the inputs in the way that they were read.
    pub fn read_result<'r>(&'r self, text: &'r str) -> Result<Document<'r>, ReadError> {
        let document = self.format.read(text, self.documents.ours.as_ref())?;
        Ok(adapt(document, self.are_streams, self.result_is_cut))
    }

    pub fn layouts(&self) -> Versions<'_> {
        self.documents.as_ref().map(|document| Some(&document.as_ref()?.root))
    }

    pub fn data(&self) -> Versions<'_> {
        self.documents.as_ref().map(|document| document.as_ref().map(Document::data))
    }

    /// Ours and theirs.
    pub fn branches(&self) -> impl Iterator<Item = &Document<'a>> {
        self.documents.ours.iter().chain(&self.documents.theirs)
    }
}

fn adapt(document: Document, is_stream: bool, is_cut: bool) -> Document {
    let document = if is_stream { yaml::as_stream(document) } else { document };
    if is_cut { yaml::without_final_newline(document) } else { document }
}
