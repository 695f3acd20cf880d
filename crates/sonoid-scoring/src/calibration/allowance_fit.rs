//! Fitting the allowance: a logistic regression in which naming a stranger costs more wherever too
//! many are named.

use nalgebra::SMatrix;

use super::{
    Calibration, Search,
    allowance::{TERMS, Terms},
};
use crate::{Error, error::check_range};

/// The false-accept rate that the held settings may have on average, and the rate above which one
/// kind of search in one of them is weighted up.
const MEAN_RATE: f64 = 0.01;
const WORST_RATE: f64 = 0.0125;
/// What naming a stranger costs beside missing a speaker, and the most that this is multiplied by.
const COST: f64 = 10.0;
const MAX_BOOST: f64 = 8.0;
/// How sharply the loss turns at the threshold, per deviation.
const SHARPNESS: f64 = 2.0;
/// The pull towards the weights that there were, in the units of [`Searches::weight`]. It settles the terms that a
/// small corpus hardly shows.
const PULL: f64 = 8.0;
/// The deviations by which the bar may end below the regression's, and the weight of held settings
/// that earns half of that: about 25 voices.
const MAX_FALL: f64 = 0.2;
const AMPLE_EVIDENCE: f64 = 150.0;
const ROUNDS: usize = 6;
const NEWTON_STEPS: usize = 4;
const KINDS: usize = 12;

/// Searches whose truth is known, from one corpus in one setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Searches {
    /// Those that found the true speaker.
    pub targets: Vec<Search>,
    /// Those whose speaker was not in the gallery.
    pub strangers: Vec<Search>,
    /// How much evidence they are, above 0: a few times the number of voices, for real recordings.
    pub weight: f32,
    /// Whether the false-accept rate must hold in this setting. One so harsh that strangers outscore
    /// the enrolled can still shape the fit, but would silence it if it were held.
    pub is_held: bool,
}

/// A coarse class of searches, within which the rate is watched.
fn kind(search: &Search) -> usize {
    let size = usize::from(!search.others.is_empty()) + usize::from(search.others.len() > 6);
    let is_long = search.conditions.speech_seconds > 5.0;
    4 * size + 2 * usize::from(is_long) + usize::from(search.self_score.is_some())
}

struct Point {
    /// The score in deviations, less the part of the bar that is not fitted.
    excess: f64,
    terms: Terms,
}

impl Point {
    fn margin(&self, weights: &Terms) -> f64 {
        self.excess - self.terms.dot(weights)
    }
}

/// The searches of one kind in one setting.
struct Cell {
    targets: Vec<Point>,
    strangers: Vec<Point>,
    weight: f64,
    is_held: bool,
    boost: f64,
}

impl Calibration {
    /// Fits the [`allowance`](Self::allowance), so that as many targets as can be are named while
    /// the held settings name at most 1% of strangers on average, and none of them much more.
    ///
    /// # Errors
    ///
    /// If a score is not finite, a weight is not above 0, or no held setting has both targets and
    /// strangers. The calibration is then unchanged.
    pub fn fit_allowance<'a>(
        &mut self,
        settings: impl IntoIterator<Item = &'a Searches>,
    ) -> Result<(), Error> {
        self.move_allowance(settings, 1.0)
    }

    /// Moves the allowance by `share` of the way to a fit. The bar rises all that the rate needs.
    pub(super) fn move_allowance<'a>(
        &mut self,
        settings: impl IntoIterator<Item = &'a Searches>,
        share: f64,
    ) -> Result<(), Error> {
        let mut cells = Vec::new();
        for setting in settings {
            let is_valid = setting.weight > 0.0 && setting.weight.is_finite();
            check_range(is_valid, "a weight", setting.weight.into(), "above 0")?;
            let kinds = (0..KINDS).map(|kind| self.cell(setting, kind));
            cells.extend(kinds.filter(|it| !it.targets.is_empty() && !it.strangers.is_empty()));
        }
        if !cells.iter().any(|cell| cell.is_held) {
            return Err(Error::Empty("held settings with targets and strangers"));
        }
        if !points(&cells).all(|(point, ..)| (point.excess + point.terms.sum()).is_finite()) {
            return Err(Error::NotFinite);
        }

        let prior = Terms::from(self.allowance);
        let mut weights = prior;
        for _ in 0..ROUNDS {
            weights =
                (0..NEWTON_STEPS).fold(weights, |weights, _| descend(&cells, weights, &prior));
            let raise = least_raise(&cells, &weights);
            for cell in cells.iter_mut().filter(|cell| cell.is_held) {
                let named = cell
                    .strangers
                    .iter()
                    .filter(|it| it.margin(&weights) > raise);
                // A few searches cannot show a rate, so they are pooled with some that show none.
                let rate = named.count() as f64 / (cell.strangers.len() as f64 + 20.0);
                let change = (rate / WORST_RATE).clamp(0.8, 2.0);
                cell.boost = (cell.boost * change).clamp(1.0, MAX_BOOST);
            }
        }
        let mut weights = prior.lerp(&weights, share);
        let raise = least_raise(&cells, &weights);
        weights[0] += raise.max(share * raise);
        self.allowance = weights.into();
        Ok(())
    }

    fn cell(&self, setting: &Searches, wanted: usize) -> Cell {
        let points = |searches: &[Search]| -> Vec<Point> {
            let own = searches.iter().filter(|search| kind(search) == wanted);
            let point = |search: &Search| Point {
                excess: self.standardize(search.score) - search.size_term(),
                terms: self.terms(search),
            };
            own.map(point).collect()
        };
        let strangers = points(&setting.strangers);
        let share = strangers.len() as f64 / setting.strangers.len() as f64;
        Cell {
            targets: points(&setting.targets),
            strangers,
            weight: f64::from(setting.weight) * share,
            is_held: setting.is_held,
            boost: 1.0,
        }
    }
}

/// Every point, with the sign of the margin that is right for it and the cost of a wrong one.
fn points(cells: &[Cell]) -> impl Iterator<Item = (&Point, f64, f64)> {
    cells.iter().flat_map(|cell| {
        let classes = [
            (&cell.targets, 1.0, 1.0),
            (&cell.strangers, -1.0, COST * cell.boost),
        ];
        classes.into_iter().flat_map(|(points, sign, cost)| {
            let cost = cost * cell.weight / points.len() as f64;
            points.iter().map(move |point| (point, sign, cost))
        })
    })
}

fn loss(cells: &[Cell], weights: &Terms, prior: &Terms) -> f64 {
    let each = points(cells).map(|(point, sign, cost)| {
        let wrong = -sign * SHARPNESS * point.margin(weights);
        cost * (wrong.max(0.0) + (-wrong.abs()).exp().ln_1p())
    });
    each.sum::<f64>() + PULL / 2.0 * (weights - prior).norm_squared()
}

/// A Newton step, halved until it lowers the loss.
fn descend(cells: &[Cell], weights: Terms, prior: &Terms) -> Terms {
    let mut gradient = PULL * (weights - prior);
    let mut curvature = SMatrix::<f64, TERMS, TERMS>::identity() * PULL;
    for (point, sign, cost) in points(cells) {
        let wrong = 1.0 / (1.0 + (sign * SHARPNESS * point.margin(&weights)).exp());
        gradient += point.terms * (cost * sign * SHARPNESS * wrong);
        let bend = cost * SHARPNESS.powi(2) * wrong * (1.0 - wrong);
        curvature.syger(bend, &point.terms, &point.terms, 1.0);
    }
    let step = curvature.cholesky().map(|factor| factor.solve(&gradient));
    let (step, before) = (
        step.unwrap_or_else(Terms::zeros),
        loss(cells, &weights, prior),
    );
    let mut tries = (0..12).map(|halvings| weights - step / f64::from(1 << halvings));
    tries
        .find(|tried| loss(cells, tried, prior) <= before)
        .unwrap_or(weights)
}

/// What the bar must rise by to hold the mean rate. It falls only a little, and only on much
/// evidence: strangers who are all far off may just be too few.
fn least_raise(cells: &[Cell], weights: &Terms) -> f64 {
    let mut margins = Vec::new();
    for cell in cells.iter().filter(|cell| cell.is_held) {
        let each = cell.weight / cell.strangers.len() as f64;
        margins.extend(cell.strangers.iter().map(|it| (it.margin(weights), each)));
    }
    margins.sort_by(|a, b| b.0.total_cmp(&a.0));
    let evidence: f64 = margins.iter().map(|(_, weight)| weight).sum();
    let mut allowed = MEAN_RATE * evidence;
    let first_refused = margins.iter().find(|(_, weight)| {
        allowed -= weight;
        allowed < 0.0
    });
    let most_fall = MAX_FALL * evidence / (evidence + AMPLE_EVIDENCE);
    first_refused.map_or(0.0, |&(margin, _)| margin.max(-most_fall))
}
