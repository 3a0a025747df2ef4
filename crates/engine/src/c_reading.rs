//! Reads a request's C or C++, and finds out which it is where nothing says.

use eightbyte_abi::Target;
use eightbyte_c::{Evidence, Files, Source, Unit};
use eightbyte_report::{Language, Severity};

use crate::rival::{Opinion, Twin, reads_otherwise, rival_target};
use crate::settings::Settings;

pub(crate) struct Reader<'a> {
    pub settings: &'a Settings,
    pub files: &'a dyn Files,
}

pub(crate) struct Read {
    pub unit: Unit,
    pub language: Language,
    /// The text is C++ too, and may then mean something else.
    pub may_differ: bool,
    /// That reading, if it has been made already.
    pub as_cxx: Option<Unit>,
}

fn error_count(unit: &Unit) -> usize {
    unit.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
}

impl Reader<'_> {
    /// With no language, the text is C unless it uses C++.
    pub(crate) fn read(&self, source: Source, language: Option<Language>) -> Read {
        let target = &self.settings.target;
        let first = language.unwrap_or(Language::C);
        let unit = self.read_as(source, first, target);
        let is_guess = language.is_none() && !cfg!(feature = "lean");
        if !is_guess || unit.cxx_evidence <= Evidence::MayDiffer {
            let may_differ = is_guess && unit.cxx_evidence == Evidence::MayDiffer;
            return Read { unit, language: first, may_differ, as_cxx: None };
        }
        let as_cxx = self.read_as(unit.sources[0].clone(), Language::Cxx, target);
        if unit.cxx_evidence == Evidence::Syntax || error_count(&as_cxx) < error_count(&unit) {
            return Read { unit: as_cxx, language: Language::Cxx, may_differ: false, as_cxx: None };
        }
        Read { unit, language: first, may_differ: true, as_cxx: Some(as_cxx) }
    }

    fn read_as(&self, source: Source, language: Language, target: &Target) -> Unit {
        let read = match language {
            Language::Cxx if !cfg!(feature = "lean") => eightbyte_c::read_cxx,
            _ => eightbyte_c::read_source,
        };
        read(source, target, &self.settings.c, self.files)
    }

    /// The other readings that may give other answers.
    pub(crate) fn twins(&self, read: &mut Read) -> Vec<Twin> {
        let Read { unit, language, may_differ, as_cxx } = read;
        let rival = rival_target(&self.settings.target).filter(|_| reads_otherwise(unit));
        let by_rival = rival.map(|rival| {
            let other = self.read_as(unit.sources[0].clone(), *language, &rival);
            Twin::new(Opinion::Compiler(rival.compiler), other)
        });
        let read_cxx =
            || self.read_as(unit.sources[0].clone(), Language::Cxx, &self.settings.target);
        let as_cxx = may_differ.then(|| as_cxx.take().unwrap_or_else(read_cxx));
        by_rival.into_iter().chain(as_cxx.map(|unit| Twin::new(Opinion::Cxx, unit))).collect()
    }
}
