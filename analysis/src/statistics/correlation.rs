//! Kendall's τb and Spearman's ρ, both in O(n log n).

use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};

use super::{Estimate, Inestimable, Point, columns};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankCorrelation {
    pub kendall_tau_b: f64,
    pub spearman: f64,
}

impl RankCorrelation {
    pub fn new(points: &[Point]) -> Estimate<Self> {
        let (coverage, mutation) = columns(points)?;
        let x = ranks(coverage).ok_or(Inestimable::ConstantCoverage)?;
        let y = ranks(mutation).ok_or(Inestimable::ConstantMutation)?;
        let spearman = x.iter().covariance(y.iter()) / (x.iter().std_dev() * y.iter().std_dev());
        Ok(Self { kendall_tau_b: kendall_tau_b(&x, &y), spearman: spearman.clamp(-1.0, 1.0) })
    }
}

/// Ranks with ties averaged, unless all the values tie.
fn ranks(values: Vec<f64>) -> Option<Vec<f64>> {
    let varies = values.iter().any(|&value| value != values[0]);
    varies.then(|| Data::new(values).ranks(RankTieBreaker::Average))
}

/// Knight's method: in the order of x, the discordant pairs are the inversions of y.
fn kendall_tau_b(x: &[f64], y: &[f64]) -> f64 {
    let mut pairs: Vec<(f64, f64)> = x.iter().copied().zip(y.iter().copied()).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (x, mut y): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let discordant = sort_counting_inversions(&mut y) as f64;
    let all = pairs_among(pairs.len());
    let (tied_x, tied_y) = (tied_pairs(&x), tied_pairs(&y));
    let untied = all - tied_x - tied_y + tied_pairs(&pairs);
    (untied - 2.0 * discordant) / ((all - tied_x) * (all - tied_y)).sqrt()
}

fn pairs_among(count: usize) -> f64 {
    (count * (count - 1) / 2) as f64
}

fn tied_pairs<T: PartialEq>(sorted: &[T]) -> f64 {
    sorted.chunk_by(T::eq).map(|run| pairs_among(run.len())).sum()
}

fn sort_counting_inversions(values: &mut [f64]) -> usize {
    if values.len() < 2 {
        return 0;
    }
    let (left, right) = values.split_at_mut(values.len() / 2);
    let mut inversions = sort_counting_inversions(left) + sort_counting_inversions(right);
    let mut smaller = 0;
    for value in left {
        smaller += right[smaller..].iter().take_while(|other| **other < *value).count();
        inversions += smaller;
    }
    // The stable sort finds the two sorted runs and merges them in linear time.
    values.sort_by(f64::total_cmp);
    inversions
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// τb from its definition, which looks at every pair.
    fn by_definition(points: &[Point]) -> f64 {
        let sign = |a: f64, b: f64| f64::from(a.total_cmp(&b) as i8);
        let (mut xy, mut xx, mut yy) = (0.0, 0.0, 0.0);
        for a in points {
            for b in points {
                let (x, y) = (sign(a.coverage, b.coverage), sign(a.mutation, b.mutation));
                (xy, xx, yy) = (xy + x * y, xx + x * x, yy + y * y);
            }
        }
        xy / (xx * yy).sqrt()
    }

    /// Ratios that often tie, and ratios that differ by next to nothing.
    fn ratio() -> impl Strategy<Value = f64> {
        prop_oneof![
            (0..3).prop_map(|halves| f64::from(halves) / 2.0),
            (1..4).prop_map(|paths| f64::from(paths) * 1e-300),
            0.0..1.0,
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn tau_b_equals_its_definition(pairs in prop::collection::vec((ratio(), ratio()), 3..50)) {
            let points: Vec<_> =
                pairs.into_iter().map(|(coverage, mutation)| Point { coverage, mutation }).collect();
            let expected = by_definition(&points);
            match RankCorrelation::new(&points) {
                Ok(found) => prop_assert!((found.kendall_tau_b - expected).abs() < 1e-12),
                Err(_) => prop_assert!(expected.is_nan()),
            }
        }
    }
}
