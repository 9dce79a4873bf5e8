//! The geometry of the page's charts over time.

use crate::campaign::summary::BatchRow;
use crate::outcome::{VerdictCounts, VerdictKind};
use serde::Serialize;

const MOST_COLUMNS: usize = 48;

/// Columns of stacked bars. Positions and sizes are percentages of the plot.
#[derive(Serialize)]
pub struct Chart {
    bars: Vec<Bar>,
    /// From the left and from the top, evenly spaced.
    x_labels: Vec<String>,
    y_labels: Vec<String>,
}

#[derive(Serialize)]
struct Bar {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
    class: String,
    title: String,
}

/// The verdicts of each stretch of time. Campaigns overlap: each counts from its own start.
pub struct Timeline {
    columns: Vec<VerdictCounts>,
    seconds: f64,
}

impl Timeline {
    /// None if no batch took any time.
    pub fn new(batches: &[BatchRow]) -> Option<Self> {
        let seconds = batches.iter().map(|batch| batch.head.finished).reduce(f64::max).filter(|&end| end > 0.0)?;
        // With several batches to a column, the gaps between them do not look like stalls.
        let mut columns = vec![VerdictCounts::default(); (batches.len() / 4).clamp(1, MOST_COLUMNS)];
        let count = columns.len();
        for batch in batches {
            columns[((batch.head.finished / seconds * count as f64) as usize).min(count - 1)].merge(&batch.verdicts);
        }
        Some(Self { columns, seconds })
    }

    /// Functions a second.
    pub fn throughput(&self) -> Chart {
        let rate = |column: &VerdictCounts| column.total() as f64 * self.columns.len() as f64 / self.seconds;
        let top = round_up(self.columns.iter().map(rate).fold(1.0, f64::max));
        let stack =
            |column: &VerdictCounts| vec![("rate".into(), rate(column) / top, format!("{:.0} a second", rate(column)))];
        self.chart(stack, [top, top / 2.0, 0.0].map(|value| value.to_string()).into())
    }

    /// The share of each verdict.
    pub fn verdicts(&self) -> Chart {
        let stack = |column: &VerdictCounts| {
            let part = |(kind, count): (VerdictKind, u64)| {
                (kind.to_string(), count as f64 / column.total() as f64, format!("{count} {kind}"))
            };
            column.iter().filter(|&(_, count)| count > 0).map(part).collect()
        };
        self.chart(stack, ["100%", "50%", "0%"].map(String::from).into())
    }

    /// `stack` gives the class, the share of the height and the title of each bar of a column, from the bottom.
    fn chart(&self, stack: impl Fn(&VerdictCounts) -> Vec<(String, f64, String)>, y_labels: Vec<String>) -> Chart {
        let pitch = 100.0 / self.columns.len() as f32;
        let mut bars = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let mut y = 100.0;
            for (class, share, title) in stack(column) {
                let height = 100.0 * share as f32;
                y -= height;
                bars.push(Bar { x: index as f32 * pitch, y, width: pitch - 0.3, height, class, title });
            }
        }
        let x_labels = (0..=4).map(|quarter| super::duration(self.seconds * f64::from(quarter) / 4.0)).collect();
        Chart { bars, x_labels, y_labels }
    }
}

/// The next number whose first digit is even and whose others are zero.
fn round_up(value: f64) -> f64 {
    let step = 2.0 * 10f64.powf(value.log10().floor());
    (value / step).ceil() * step
}
