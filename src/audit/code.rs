//! The table of rules: the code of each, where its cause lies, and the command that it belongs to.
//! `content/rules.md` explains them.

use crate::scheduler::Mistake;
use crate::scheduler::request::Misreading;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Check,
    Audit,
}

/// Where the cause of a finding lies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// In the place of the finding.
    Place,
    /// In a name, so that all the findings with the same message have one cause.
    Name,
}

macro_rules! codes {
    ($($code:ident $name:literal $cause:ident $command:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code { $($code,)* }

        const TABLE: &[(Code, &str, Cause, Command)] =
            &[$((Code::$code, $name, Cause::$cause, Command::$command),)*];
    };
}

codes! {
    BadPage "bad-page" Place Check,
    BadDirective "bad-directive" Place Check,
    UnclosedFence "unclosed-fence" Place Check,
    MergeConflict "merge-conflict" Place Check,
    BrokenLink "broken-link" Place Check,
    BrokenAnchor "broken-anchor" Name Check,
    LinkMarkup "link-markup" Place Check,
    UndefinedReference "undefined-reference" Name Check,
    SiteWarning "site-warning" Place Check,
    TypographicDash "typographic-dash" Place Check,
    TypographicQuote "typographic-quote" Place Check,
    SpecialCharacter "special-character" Place Check,
    ShellSyntax "shell-syntax" Place Check,
    BadShebang "bad-shebang" Place Check,
    BrokenContinuation "broken-continuation" Place Check,
    UnquotedOperator "unquoted-operator" Place Check,
    MissingWait "missing-wait" Place Check,
    UnknownOption "unknown-option" Name Check,
    MisspeltPrefix "misspelt-prefix" Place Check,
    LateOption "late-option" Place Check,
    IndentedOption "indented-option" Place Check,
    StrayWord "stray-word" Place Check,
    VariableInOption "variable-in-option" Name Check,
    BadValue "bad-value" Place Check,
    RepeatedOption "repeated-option" Place Check,
    ContradictedOption "contradicted-option" Place Check,
    ForeignCommand "foreign-command" Place Check,
    UnknownVariable "unknown-variable" Name Check,
    MisspeltVariable "misspelt-variable" Name Check,
    ForeignVariable "foreign-variable" Name Check,
    GarbledModule "garbled-module" Place Check,
    MixedVersions "mixed-versions" Place Check,
    StaleRecord "stale-record" Place Check,
    BadRecord "bad-record" Place Check,
    EscapesHome "escapes-home" Place Check,
    UncheckedJob "unchecked-job" Place Check,
    UnusedIgnore "unused-ignore" Place Check,
    MendedBaseline "mended-baseline" Place Check,
    UnknownModule "unknown-module" Name Audit,
    HiddenModule "hidden-module" Name Audit,
    ModuleFails "module-fails" Name Audit,
    MissingModulePath "missing-module-path" Name Audit,
    UnknownPartition "unknown-partition" Name Audit,
    UnknownQos "unknown-qos" Name Audit,
    UnknownConstraint "unknown-constraint" Name Audit,
    UnavailableGpus "unavailable-gpus" Name Audit,
    OverTimeLimit "over-time-limit" Name Audit,
    RejectedJob "rejected-job" Place Audit,
    MissingProgram "missing-program" Name Audit,
    MissingPackage "missing-package" Name Audit,
    MissingPath "missing-path" Name Audit,
    MissingImage "missing-image" Name Audit,
    WrongFigure "wrong-figure" Name Audit,
    RetiredName "retired-name" Name Audit,
    DeadLink "dead-link" Name Audit,
    MovedLink "moved-link" Name Audit,
}

impl Code {
    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|(_, name, ..)| *name)
    }

    pub fn named(name: &str) -> Option<Self> {
        TABLE.iter().find(|(_, own, ..)| *own == name).map(|(code, ..)| *code)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// True if all the findings of this code with the same message have one cause.
    pub fn shares_causes(self) -> bool {
        TABLE[self as usize].2 == Cause::Name
    }

    /// The command that finds every fault of this kind. `audit` also reports a few of those of `check`.
    pub fn main_command(self) -> Command {
        TABLE[self as usize].3
    }
}

impl From<Mistake> for Code {
    fn from(mistake: Mistake) -> Self {
        match mistake {
            Mistake::UnknownOption => Self::UnknownOption,
            Mistake::UnknownPartition => Self::UnknownPartition,
            Mistake::UnknownQos => Self::UnknownQos,
            Mistake::UnknownConstraint => Self::UnknownConstraint,
            Mistake::UnavailableGpus => Self::UnavailableGpus,
            Mistake::OverTimeLimit => Self::OverTimeLimit,
            Mistake::RejectedJob => Self::RejectedJob,
        }
    }
}

impl From<Misreading> for Code {
    fn from(misreading: Misreading) -> Self {
        match misreading {
            Misreading::StrayWord => Self::StrayWord,
            Misreading::Variable => Self::VariableInOption,
            Misreading::BadValue => Self::BadValue,
            Misreading::Repeated => Self::RepeatedOption,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    /// `tests/audit/rules.rs` tries the example in each section.
    #[test]
    fn the_manual_has_a_section_for_each_code_and_for_no_other() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/content/rules.md")).unwrap();
        let sections: Vec<&str> = manual.lines().filter_map(|line| line.strip_prefix("### ")).collect();
        assert_eq!(sections, Vec::from_iter(Code::names()));
    }
}
