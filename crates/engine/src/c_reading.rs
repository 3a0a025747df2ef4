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
        let settled = |unit, language| Read { unit, language, may_differ: false, as_cxx: None };
        if language.is_some() || cfg!(feature = "lean") {
            let language = language.unwrap_or(Language::C);
            return settled(self.read_as(source, language, target), language);
        }
        let unit = match eightbyte_c::read_if_c(source, target, &self.settings.c, self.files) {
            Ok(unit) => unit,
            Err(source) => {
                return settled(self.read_as(source, Language::Cxx, target), Language::Cxx);
            }
        };
        let as_cxx = (unit.cxx_evidence == Evidence::Hint)
            .then(|| self.read_as(unit.sources[0].clone(), Language::Cxx, target));
        match as_cxx {
            Some(as_cxx) if error_count(&as_cxx) < error_count(&unit) => {
                settled(as_cxx, Language::Cxx)
            }
            as_cxx => Read {
                may_differ: unit.cxx_evidence != Evidence::None,
                unit,
                language: Language::C,
                as_cxx,
            },
        }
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
