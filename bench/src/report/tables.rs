//! Results as Markdown tables, padded so that they read well in a terminal too.

use super::{OURS, Operation, Results, Summary, distinct, times};

impl Results {
    /// A table per operation with its ratios by scene, then one of every case that a rival wins.
    pub fn tables(&self) -> String {
        let operations = self.operations();
        let mut text: String = operations.iter().map(operation_table).collect();
        let mut losses = vec![cells(["Operation", "Scene", "Rival", "Its lead"])];
        for operation in &operations {
            for rival in operation.rivals() {
                for scene in operation.scenes() {
                    if let Some(ratio) = operation.ratio(scene, rival).filter(|&ratio| ratio < 1.0) {
                        losses.push(cells([&title(operation), scene, rival, &times(1.0 / ratio)]));
                    }
                }
            }
        }
        if losses.len() > 1 {
            text += &format!("### Where a rival wins\n\n{}", markdown(&losses, 3));
        }
        text
    }

    /// A table per suite with a line per operation: backcast's range over the scenes, and each other contender's
    /// geometric mean, with a rival's worst scene in brackets.
    pub fn summary(&self) -> String {
        let operations = self.operations();
        let suite_table = |suite| {
            let operations = Vec::from_iter(operations.iter().filter(|operation| operation.suite == suite));
            let others = distinct(operations.iter().flat_map(|operation| operation.others()));
            let mut table = vec![["Operation", OURS].iter().chain(&others).map(|&name| name.into()).collect()];
            for operation in operations {
                let ratios = others.iter().map(|other| ratio_cell(operation, other).unwrap_or_default());
                let own = [format!("`{}`", operation.name), range_cell(operation).unwrap_or_default()];
                table.push(own.into_iter().chain(ratios).collect());
            }
            format!("### {suite}\n\n{}\n", markdown(&table, 1))
        };
        distinct(operations.iter().map(|operation| operation.suite)).into_iter().map(suite_table).collect()
    }

    /// A table of backcast's times in `portable` divided by its times in these results, by operation.
    pub fn flags_table(&self, portable: &Self) -> Result<String, String> {
        let portable = portable.operations();
        let mut table = vec![cells(["Operation", "Default ÷ native, geometric mean", "Worst scene"])];
        for native in self.operations().iter().filter(|operation| operation.unit() == "ns") {
            let Some(other) = portable.iter().find(|other| title(other) == title(native)) else { continue };
            let slowdown = |scene| Some(other.value(scene, OURS)? / native.value(scene, OURS)?);
            if let Some(summary) = Summary::of(native.scenes().into_iter().filter_map(slowdown).collect()) {
                table.push(vec![title(native), times(summary.mean), times(summary.best)]);
            }
        }
        if table.len() == 1 {
            return Err("the two files have no row of backcast's in common".into());
        }
        Ok(markdown(&table, 1))
    }
}

fn title(operation: &Operation) -> String {
    format!("{} `{}`", operation.suite, operation.name)
}

fn range_cell(operation: &Operation) -> Option<String> {
    let values = || operation.scenes().into_iter().filter_map(|scene| operation.value(scene, OURS));
    let ends = [values().reduce(f64::min)?, values().reduce(f64::max)?].map(figure);
    Some(format!("{} {}", distinct(ends.into_iter()).join(" to "), operation.unit()))
}

fn ratio_cell(operation: &Operation, other: &str) -> Option<String> {
    let Summary { mean, worst, best } = operation.summary(other)?;
    let shows_worst = worst < best && operation.rivals().contains(&other);
    Some(if shows_worst { format!("{} ({})", times(mean), times(worst)) } else { times(mean) })
}

fn operation_table(operation: &Operation) -> String {
    let rivals = operation.others();
    let line = |label: &str, ours: String, theirs: &dyn Fn(&str) -> Option<String>| {
        let theirs = rivals.iter().map(|rival| theirs(rival).unwrap_or_default());
        [label.into(), ours].into_iter().chain(theirs).collect::<Vec<String>>()
    };

    let mut table = vec![line("Scene", format!("{OURS}, {}", operation.unit()), &|rival| Some(rival.into()))];
    for scene in operation.scenes() {
        table.push(line(scene, operation.value(scene, OURS).map(figure).unwrap_or_default(), &|rival| {
            let ratio = operation.ratio(scene, rival).map(|ratio| format!(" ({})", times(ratio)));
            Some(figure(operation.value(scene, rival)?) + &ratio.unwrap_or_default())
        }));
    }
    if table.len() > 2 && rivals.iter().any(|rival| operation.summary(rival).is_some()) {
        let mean = |rival: &str| Some(format!("**{}**", times(operation.summary(rival)?.mean)));
        table.push(line("**Geometric mean**", String::new(), &mean));
        let worst = |rival: &str| operation.summary(rival).filter(|_| operation.rivals().contains(&rival));
        if rivals.iter().any(|rival| worst(rival).is_some()) {
            table.push(line("Worst scene", String::new(), &|rival| Some(times(worst(rival)?.worst))));
        }
    }
    format!("### {}\n\n{}\n", title(operation), markdown(&table, 1))
}

/// A figure with one decimal if it is small, and with its thousands separated if it is large.
fn figure(value: f64) -> String {
    if value < 100.0 {
        return format!("{value:.1}");
    }
    let mut digits = format!("{value:.0}");
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    digits
}

fn cells<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(String::from).into()
}

/// The first line is the heading. Columns after the first `text_columns` are aligned right.
fn markdown(table: &[Vec<String>], text_columns: usize) -> String {
    let mut lines = vec![String::from("|"); table.len() + 1];
    for column in 0..table[0].len() {
        let width = table.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let is_text = column < text_columns;
        let mut texts: Vec<String> = table.iter().map(|line| line[column].clone()).collect();
        texts.insert(1, format!("{:->width$}", if is_text { "" } else { ":" }));
        for (line, text) in lines.iter_mut().zip(texts) {
            *line += &if is_text { format!(" {text:<width$} |") } else { format!(" {text:>width$} |") };
        }
    }
    lines.join("\n") + "\n"
}
