//! A diagnosis in words and tables, for the terminal and for the page.

use super::causes::Cause;
use super::estimate::{Estimate, FEWEST_SHOTS};
use super::findings::{Diagnosis, Group};
use super::jumps::Jump;
use super::shifts::MOST_SHIFT;
use crate::replayable::Names;
use crate::terminal::counted;

/// No game ticks this slowly, so its times are not seconds.
const LONGEST_TICK: f64 = 0.5;
/// With a larger margin than this, the shots cannot show an error of one tick or of two.
const WIDEST_MARGIN: f64 = 0.02;
const JUMPS_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Found,
    NothingFound,
    TooFewShots,
}

pub struct Finding {
    /// Its name in JSON.
    pub kind: &'static str,
    pub shooter: Option<u64>,
    /// In seconds.
    pub offset: Option<f64>,
    pub cause: Cause,
    /// What was found, and then any figures.
    pub sentences: Vec<String>,
}

pub struct Table {
    pub heading: [&'static str; 5],
    pub rows: Vec<[String; 5]>,
}

pub struct Report {
    pub summary: String,
    pub verdict: Verdict,
    /// Stands in for the findings where there is none about time.
    pub conclusion: Option<String>,
    pub findings: Vec<Finding>,
    pub tables: Vec<Table>,
    /// What it cannot tell, and what else the reader should know.
    pub notes: Vec<String>,
}

impl Report {
    pub fn new(diagnosis: &Diagnosis, shot_count: usize, names: Names<'_>) -> Self {
        let Diagnosis { all, common, .. } = diagnosis;
        let tried = if all.shots < shot_count { format!(" of {shot_count}") } else { String::new() };
        let ticks = diagnosis.tick.map(|tick| format!("; a tick is {:.1} ms", 1e3 * tick)).unwrap_or_default();
        let summary = format!(
            "{}{tried} by {}, {} at moving targets; {} hit{ticks}",
            counted(all.shots, "shot"),
            counted(diagnosis.shooters.len(), "shooter"),
            all.at_moving_targets,
            all.hits_now,
        );
        let mut findings = Vec::from_iter(common_finding(diagnosis).into_iter().chain(lag_finding(diagnosis)));
        findings
            .extend(diagnosis.found_shooters().filter_map(|(id, group)| shooter_finding(diagnosis, id, group, names)));
        let sharp = common.estimate.as_ref().filter(|estimate| estimate.margin() <= WIDEST_MARGIN);
        let (verdict, conclusion) = match sharp {
            _ if !findings.is_empty() => (Verdict::Found, None),
            Some(estimate) => {
                let start = if diagnosis.jumps.count > 0 { "the rewind is sound" } else { "nothing found" };
                let least = milliseconds(estimate.least_found());
                (
                    Verdict::NothingFound,
                    Some(format!("{start}: an error of {least} or more in every rewind would have shown")),
                )
            }
            None => (Verdict::TooFewShots, Some(too_few(common))),
        };
        findings.extend(jump_finding(diagnosis, names));
        let verdict = if findings.is_empty() { verdict } else { Verdict::Found };
        let tables = if all.estimate.is_some() { tables(diagnosis, names) } else { Vec::new() };
        Self { summary, verdict, conclusion, notes: notes(diagnosis, &findings), findings, tables }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.summary.clone(), String::new()];
        lines.extend(self.conclusion.iter().flat_map(|conclusion| [conclusion.clone(), String::new()]));
        for finding in &self.findings {
            let starts = ["found: "].into_iter().chain(std::iter::repeat("  "));
            lines.extend(starts.zip(&finding.sentences).map(|(start, sentence)| format!("{start}{sentence}")));
            lines.extend([format!("  Likely cause: {}", finding.cause.words().1), String::new()]);
        }
        for Table { heading, rows } in &self.tables {
            let rows: Vec<[&str; 5]> =
                [*heading].into_iter().chain(rows.iter().map(|row| row.each_ref().map(String::as_str))).collect();
            let width = rows.iter().map(|row| row[0].chars().count()).max().unwrap_or(0);
            let line = |[name, shots, hits, offset, mark]: &[&str; 5]| {
                format!("{name:<width$}{shots:>8}{hits:>7}{offset:>22}  {mark}")
            };
            lines.extend(rows.iter().map(|row| line(row).trim_end().to_owned()).chain([String::new()]));
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.pop_if(|line| line.is_empty());
        lines
    }
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.1} ms", 1e3 * seconds.abs())
}

fn too_few(group: &Group) -> String {
    match &group.estimate {
        Some(estimate) => {
            format!("too few shots to tell: they fix the time only to within {}", milliseconds(estimate.margin()))
        }
        None => format!(
            "too few shots to tell: it takes {FEWEST_SHOTS} at moving targets, over some seconds, and this has {}",
            group.at_moving_targets
        ),
    }
}

/// Such as "50.3 ms (3.0 ticks) too long", and the sentences on how sure that is and what it costs.
fn error_in_words(diagnosis: &Diagnosis, group: &Group, estimate: &Estimate) -> (String, [String; 2]) {
    let Estimate { offset, standard_error, .. } = *estimate;
    let ticks = diagnosis.tick.map(|tick| format!(" ({:.1} ticks)", offset.abs() / tick)).unwrap_or_default();
    let (least, way) =
        (if estimate.is_at_edge() { "at least " } else { "" }, if offset > 0.0 { "short" } else { "long" });
    let errors = offset.abs() / standard_error;
    let sureness = format!(
        "It is known to within {} at 95 % confidence, and is {} standard errors from none.",
        milliseconds(estimate.margin()),
        if errors < 1e3 { format!("{errors:.0}") } else { "over 1000".into() },
    );
    let (now, corrected) = (group.hits_now, group.hits_with(offset));
    let cost = match corrected.saturating_sub(now) {
        0 => format!("It costs no hits: {now} of {} shots hit, and {corrected} would without it.", group.shots),
        lost => format!(
            "It costs about {}: {now} of {} shots hit, and {corrected} would without it.",
            counted(lost, "hit"),
            group.shots
        ),
    };
    (format!("{least}{}{ticks} too {way}", milliseconds(offset)), [sureness, cost])
}

fn common_finding(diagnosis: &Diagnosis) -> Option<Finding> {
    let estimate = diagnosis.common.estimate.as_ref().filter(|_| diagnosis.common.is_found)?;
    let (error, figures) = error_in_words(diagnosis, &diagnosis.common, estimate);
    let whose = match diagnosis.found_shooters().next() {
        _ if diagnosis.follows_lag => "the typical rewind is",
        Some(_) => "most shooters' rewinds are",
        None => "every rewind is",
    };
    let sentences = [format!("{whose} {error}")].into_iter().chain(figures).collect();
    let (offset, cause) = (Some(estimate.offset), diagnosis.common_cause(estimate));
    Some(Finding { kind: "constant", shooter: None, offset, cause, sentences })
}

fn lag_finding(diagnosis: &Diagnosis) -> Option<Finding> {
    let mut bands = diagnosis.bands.iter().filter_map(|band| Some((band, band.estimate.as_ref()?.offset)));
    let ((low, low_offset), (high, high_offset)) =
        bands.next().zip(bands.next_back()).filter(|_| diagnosis.follows_lag)?;
    let lost = |band: &Group| band.hits_with(band.offset().unwrap_or(0.0)).saturating_sub(band.hits_now);
    let sentences = vec![
        format!(
            "the error changes with lag: rewinds of {} need {:+.1} ms, and those of {} need {:+.1} ms",
            band_name(low),
            1e3 * low_offset,
            band_name(high),
            1e3 * high_offset
        ),
        format!("It costs about {}.", counted(diagnosis.bands.iter().map(lost).sum(), "hit")),
    ];
    Some(Finding { kind: "lag", shooter: None, offset: None, cause: diagnosis.lag_cause(), sentences })
}

fn shooter_finding(diagnosis: &Diagnosis, id: u64, group: &Group, names: Names<'_>) -> Option<Finding> {
    let (estimate, name) = (group.estimate.as_ref()?, names.describe_body(id));
    let (error, figures) = error_in_words(diagnosis, group, estimate);
    let sentences = match estimate.is_error() {
        true => [format!("the rewinds of {name} are {error}")].into_iter().chain(figures).collect(),
        false => vec![format!("the rewinds of {name} do not have the error of the others")],
    };
    let (offset, cause) = (Some(estimate.offset), diagnosis.shooter_cause(group));
    Some(Finding { kind: "shooter", shooter: Some(id), offset, cause, sentences })
}

fn jump_finding(diagnosis: &Diagnosis, names: Names<'_>) -> Option<Finding> {
    let jumps = Some(&diagnosis.jumps).filter(|jumps| jumps.count > 0)?;
    let example = |&Jump { id, time, distance }: &Jump| {
        format!("At {time:.3}, {} moves by {distance:.1} in one step.", names.describe_body(id))
    };
    let heading = format!("{} without a teleport mark", counted(jumps.count, "jump"));
    let sentences = [heading].into_iter().chain(jumps.kept.iter().take(JUMPS_NAMED).map(example)).collect();
    Some(Finding { kind: "jumps", shooter: None, offset: None, cause: Cause::UnmarkedTeleport, sentences })
}

fn band_name(band: &Group) -> String {
    let [least, _, most] = band.rewinds.map(|rewind| (1e3 * rewind).round() + 0.0);
    if least == most { format!("{least} ms") } else { format!("{least} to {most} ms") }
}

fn tables(diagnosis: &Diagnosis, names: Names<'_>) -> Vec<Table> {
    let row = |name: String, group: &Group| {
        let offset =
            |estimate: &Estimate| format!("{:+.1} ± {}", 1e3 * estimate.offset, milliseconds(estimate.margin()));
        [
            name,
            group.shots.to_string(),
            format!("{:.0} %", 100.0 * group.hits_now as f64 / group.shots.max(1) as f64),
            group.estimate.as_ref().map_or("too few".into(), offset),
            if group.is_found { "found" } else { "" }.into(),
        ]
    };
    let table = |name, rows| Table { heading: [name, "shots", "hit", "add to the rewind", ""], rows };
    let shooters = diagnosis.shooters.iter().map(|(&id, group)| row(names.describe_body(id), group));
    let bands = diagnosis.bands.iter().map(|band| row(band_name(band), band));
    [table("shooter", shooters.collect()), table("rewound by", bands.collect::<Vec<_>>())]
        .into_iter()
        .filter(|table| !table.rows.is_empty())
        .collect()
}

fn notes(diagnosis: &Diagnosis, findings: &[Finding]) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(tick) = diagnosis.tick.filter(|&tick| tick >= LONGEST_TICK) {
        notes.push(format!(
            "frames are {tick:.3} s apart, and only changes of up to {MOST_SHIFT} s were tried. If this server counts \
             ticks, give their length, as in --time-unit 1/60."
        ));
    }
    if diagnosis.is_rounded_to_ticks && findings.iter().all(|finding| finding.cause != Cause::RoundedTime) {
        notes.push(
            "every rewind ends on a whole tick. If clients blend between ticks, each shot is off by up to half a tick \
             either way, which no constant mends: send the fraction."
                .into(),
        );
    }
    let is_about_time = findings.iter().any(|finding| finding.kind != "jumps");
    notes.extend(match &diagnosis.common.estimate {
        _ if is_about_time => Some(
            "shots cannot tell an error in the rewind from a habit of aim. People who trail a moving target look like a \
             rewind that is too short, often by tens of milliseconds and each by their own amount, and people who lead \
             like one that is too long. Confirm it with a bot that aims at what it draws."
                .into(),
        ),
        Some(_) => Some(
            "shots cannot tell a sound rewind from an error that players have learned to lead or trail by, nor show poses \
             and shapes that differ between client and server."
                .into(),
        ),
        None => None,
    });
    notes
}
