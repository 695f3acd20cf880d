//! Progress bars on standard error, which show only if that is a terminal.

use std::{ops::ControlFlow, time::Duration};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sonoid::{Progress, Step};

/// Runs a job of the library under a bar.
pub(crate) fn watch<T>(job: impl FnOnce(Progress<'_>) -> T) -> T {
    let bar = bar("starting", usize::MAX);
    job(Progress::new(&|Step {
                            stage, done, total, ..
                        }| {
        if bar.message() != stage {
            begin(&bar, stage, total);
        }
        bar.set_position(done as u64);
        ControlFlow::Continue(())
    }))
}

/// A bar that clears itself when dropped. A total of `usize::MAX` means that it is not known.
pub(crate) fn bar(stage: &'static str, total: usize) -> ProgressBar {
    let bar = ProgressBar::no_length()
        .with_message(stage)
        .with_finish(ProgressFinish::AndClear);
    begin(&bar, stage, total);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

fn begin(bar: &ProgressBar, stage: &'static str, total: usize) {
    let template = match total {
        usize::MAX => "{spinner} {msg}: {pos} ({elapsed})",
        _ => "{spinner} {msg} {wide_bar} {pos}/{len} ({elapsed})",
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar.set_message(stage);
    bar.set_length(total as u64);
}
