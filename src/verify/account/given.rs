//! The variables such as `SBATCH_ACCOUNT` that a guide's shell gets from its caller, and that a reader may not have.
//!
//! Such a variable may supply an option that the page leaves out, and the evidence then names it. It must not override
//! an option that the page gives.

use regex::Regex;

use crate::scheduler::{ACCOUNTS, OptionVariable};
use crate::shell::quote;

#[derive(Default)]
pub struct Given(Vec<(String, String, OptionVariable)>);

impl Given {
    /// Builtins that print the variables which [`Self::read`] takes.
    pub fn query() -> String {
        let prefixes = ACCOUNTS.iter().flat_map(|account| account.option_prefixes);
        let names: String = prefixes.map(|prefix| format!(r#" "${{!{prefix}@}}""#)).collect();
        format!(r#"for __rb_each in{names}; do builtin printf '%s=%s\n' "$__rb_each" "${{!__rb_each}}"; done"#)
    }

    pub fn read(reply: &str) -> Self {
        let variable = |(name, value): (&str, &str)| {
            let option = ACCOUNTS.iter().find_map(|account| (account.option_of)(name))?;
            Some((name.to_owned(), value.to_owned(), option))
        };
        Self(reply.lines().filter_map(|line| line.split_once('=')).filter_map(variable).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Leaves out those that the site's own profile sets, because every reader has them.
    pub fn without(mut self, site: &Self) -> Self {
        self.0.retain(|(name, value, _)| !site.0.iter().any(|(same, its, _)| (same, its) == (name, value)));
        self
    }

    pub fn unset(&self) -> String {
        self.0.iter().map(|(name, ..)| format!("unset {name}\n")).collect()
    }

    /// Sets each again, unless it has been set since.
    pub fn restore(&self) -> String {
        self.0.iter().map(|(name, value, _)| format!("export {name}=${{{name}-{}}}\n", quote(value))).collect()
    }

    /// The file from which the submit command's stand-in learns which variables to drop.
    pub fn file(&self) -> String {
        self.0.iter().map(|(name, value, option)| format!("{name} {} {value}\n", option.spellings)).collect()
    }

    /// The names of those that supply an option to a command in `text`. That is all the text of a step and its job
    /// scripts.
    pub fn supplied_to(&self, text: &str) -> Vec<String> {
        let is_supplied = |option: &OptionVariable| {
            let given = Regex::new(&format!(r"(?mi)^[^\n]*{}\b[^\n]*\s(?-i){}", option.command, option.spellings));
            text.contains(option.command) && !given.is_ok_and(|given| given.is_match(text))
        };
        self.0.iter().filter(|(.., option)| is_supplied(option)).map(|(name, ..)| name.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Given;

    #[test]
    fn only_what_the_page_leaves_out_is_supplied() {
        let given = Given::read("SBATCH_ACCOUNT=a\nSBATCH_PARTITION=p\nSALLOC_QOS=q\nSLURM_CONF=/etc/s\n");
        assert_eq!(given.supplied_to("sbatch job.sh\n#SBATCH --part gpu\nmkdir -A"), ["SBATCH_ACCOUNT"]);
        assert_eq!(given.supplied_to("sbatch -Ax job.sh\nmkdir -p a"), ["SBATCH_PARTITION"]);
        assert_eq!(given.supplied_to("ls"), [""; 0]);
    }
}
