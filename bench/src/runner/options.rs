//! What the command line asks of a suite.

/// How to run a suite, and which of its rows.
#[derive(Debug, Default)]
pub struct Options {
    /// Whether to print CSV instead of tables.
    pub csv: bool,
    pub(super) small: bool,
    pub(super) rounds: usize,
    pub(super) scenes: Selection,
    pub(super) operations: Selection,
    pub(super) contenders: Selection,
}

const DEFAULT_ROUNDS: usize = 7;

impl Options {
    /// Reads the arguments that follow the suite's name.
    pub fn parse(arguments: &[impl AsRef<str>]) -> Result<Self, String> {
        let mut options = Self::default();
        let mut rounds = None;
        let mut arguments = arguments.iter().map(AsRef::as_ref);
        while let Some(flag) = arguments.next() {
            let mut value = || arguments.next().ok_or_else(|| format!("{flag} needs a value"));
            match flag {
                "--csv" => options.csv = true,
                "--small" => options.small = true,
                "--scene" => options.scenes.add(value()?),
                "--operation" => options.operations.add(value()?),
                "--contender" => options.contenders.add(value()?),
                "--rounds" => {
                    let count = value()?.parse().ok().filter(|&count| count > 0);
                    rounds = Some(count.ok_or("--rounds needs a whole number above 0")?);
                }
                _ => return Err(format!("there is no option {flag}; see --help")),
            }
        }
        options.rounds = rounds.unwrap_or(if options.small { 1 } else { DEFAULT_ROUNDS });
        Ok(options)
    }
}

/// Names, each of which may hold one `*`. Without any, everything is selected.
#[derive(Debug, Default)]
pub(super) struct Selection(Vec<String>);

impl Selection {
    fn add(&mut self, patterns: &str) {
        self.0.extend(patterns.split(',').map(String::from));
    }

    pub(super) fn includes(&self, name: &str) -> bool {
        let matches = |pattern: &String| match pattern.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => pattern == name,
        };
        self.0.is_empty() || self.0.iter().any(matches)
    }
}
