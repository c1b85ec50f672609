//! Engines whose first cuts are landmarks of the values' density.

use std::ops::Range;

use crate::engine::Task;
use crate::engine::catalogue::{Domain, Entry, Parameter};
use crate::engine::recipes::FOR_NUMBERS;
use crate::engine::stages::Pick::First;
use crate::engine::stages::costs::{loss, rate_gap};
use crate::engine::stages::prebins::{Prebins, atom_at, quantiles_of, wanted, within_span};
use crate::engine::stages::recipe::distinct;
use crate::engine::stages::trend::{centres, left, slope};
use crate::engine::stages::{Prefix, Span, Totals};
use crate::summary::Atoms;
use crate::util::threads;

pub const LDB: Entry = Entry {
    id: "ldb",
    mechanism: "Cuts at the minima of a Gaussian kernel density, repairs the trend, then merges by \
                least loss of IV",
    advice: "Several modes that mean different populations",
    cost: "d + P²",
    build: |_| {
        distinct(
            |task| within_span(task, |span| minima(task, span)),
            |bins| bins.repair(left, slope).rare(First, rate_gap).reduce(loss),
        )
    },
    ..FOR_NUMBERS
};

pub const LPDB: Entry = Entry {
    id: "lpdb",
    mechanism: "Cuts at the minima, inflections and maxima of a local polynomial density, repairs \
                the trend, then merges by least loss of IV",
    advice: "A density with shoulders as well as modes, and no far outliers",
    parameters: &[Parameter {
        name: "polynomial_degree",
        default: "3",
        domain: Domain::Whole(1, 10),
        help: "The degree of the polynomial fitted about each grid point",
    }],
    build: |params| {
        let degree = params.whole("polynomial_degree").unwrap_or_default() as usize;
        distinct(
            move |task| within_span(task, |span| landmarks(task, span, degree)),
            |bins| bins.repair(left, centres).rare(First, rate_gap).reduce(loss),
        )
    },
    ..LDB
};

const POINTS: usize = 512;
const LAST: f64 = (POINTS - 1) as f64;

/// The finite rows, each shared between its two nearest of [`POINTS`] even points. Lengths are in
/// steps of that grid.
struct Grid {
    counts: [f64; POINTS],
    rows: f64,
    sd: f64,
}

impl Grid {
    fn new(atoms: &Atoms, span: Span) -> Self {
        let (mut counts, mut rows, mut sum, mut squares) = ([0.0; POINTS], 0.0, 0.0, 0.0);
        let moments = |(point, cell): (usize, Range<usize>)| {
            let points = atoms.points(cell.start..cell.end.max(cell.start));
            points.fold([0.0; 3], |[weight, first, second], (value, rows)| {
                let past = span.share(value) * LAST - point as f64;
                [weight + rows, first + rows * past, second + rows * past * past]
            })
        };
        let moments = threads::map_if_long(atoms.len(), cells(atoms, span).enumerate(), moments);
        for (point, [weight, first, second]) in moments.into_iter().enumerate() {
            counts[point] += weight - first;
            counts[point + 1] += first;
            let at = point as f64;
            rows += weight;
            sum += weight * at + first;
            squares += weight * at * at + 2.0 * at * first + second;
        }
        Self { counts, rows, sd: (squares / rows - (sum / rows).powi(2)).max(0.0).sqrt() }
    }

    /// Silverman's rule of thumb.
    fn bandwidth(&self, spread: f64) -> f64 {
        0.9 * spread * self.rows.powf(-0.2)
    }
}

fn place(atoms: &Atoms, span: Span, atom: usize) -> f64 {
    span.share(atoms.low(atom)) * LAST
}

/// The finite atoms between each grid point and the next.
fn cells(atoms: &Atoms, span: Span) -> impl ExactSizeIterator<Item = Range<usize>> {
    let edge = move |point: usize| match point {
        0 => atoms.up_to(f64::NEG_INFINITY),
        _ if point == POINTS - 1 => atoms.up_to(f64::MAX),
        _ => atoms.up_to(span.at(point as f64, LAST)),
    };
    (0..POINTS - 1).map(move |point| edge(point)..edge(point + 1))
}

/// The distinct values at which the density is below that at both neighbours, lowest first.
fn minima(task: &Task, span: Span) -> Prebins {
    let atoms = task.atoms;
    let (grid, prefix) = (Grid::new(atoms, span), Prefix::sparse(atoms));
    let rows = prefix.rows(0, prefix.len());
    let quartile = |at: f64| place(atoms, span, atom_at(&prefix, (rows * at / 4.0).floor()));
    let iqr = Some(quartile(3.0) - quartile(1.0)).filter(|iqr| *iqr > 0.0).unwrap_or(LAST);
    let bandwidth = grid.bandwidth(grid.sd.min(iqr / 1.34)).max(LAST / 1000.0);
    let kernel: [f64; POINTS] =
        std::array::from_fn(|at| (-0.5 * (at as f64 / bandwidth).powi(2)).exp());
    let density: [f64; POINTS] = std::array::from_fn(|at| {
        grid.counts
            .iter()
            .enumerate()
            .map(|(other, count)| count * kernel[at.abs_diff(other)])
            .sum()
    });
    let density_at = |atom: usize| {
        let x = place(atoms, span, atom).clamp(0.0, LAST);
        let point = (x as usize).min(POINTS - 2);
        density[point] + (x - point as f64) * (density[point + 1] - density[point])
    };
    // The density is linear within a cell, so only its first and last values can be minima.
    let ends = cells(atoms, span).flat_map(|cell| [cell.clone().next(), cell.last()]).flatten();
    let mut dips: Vec<usize> = ends.filter(|atom| (1..atoms.len() - 1).contains(atom)).collect();
    dips.dedup();
    dips.retain(|atom| density_at(*atom) < density_at(atom - 1).min(density_at(atom + 1)));
    dips.sort_by(|a, b| density_at(*a).total_cmp(&density_at(*b)));
    spaced(task, &prefix, dips.into_iter().map(|atom| atom + 1), usize::MAX)
}

/// Where the density's slope and curvature change sign: minima, then inflections, then maxima.
fn landmarks(task: &Task, span: Span, degree: usize) -> Prebins {
    let (atoms, grid) = (task.atoms, Grid::new(task.atoms, span));
    let bandwidth = grid.bandwidth(grid.sd).max((degree + 1) as f64 / 2.0);
    let of_points = |points| local_fits(&grid.counts, points, bandwidth, degree);
    let halves = threads::map_if_long(atoms.len(), threads::runs(POINTS, POINTS / 2), of_points);
    let fits: Vec<Vec<f64>> = halves.into_iter().flatten().collect();
    let slopes: Vec<f64> = fits.iter().map(|terms| terms[1]).collect();
    let curvature = |at: usize| match fits[at].get(2) {
        Some(term) => *term,
        None => slopes[(at + 1).min(POINTS - 1)] - slopes[at.saturating_sub(1)],
    };
    let curvatures: Vec<f64> = (0..POINTS).map(curvature).collect();
    let crossings = |values: &[f64], wanted: fn(f64) -> bool| -> Vec<usize> {
        let changes =
            values.windows(2).zip(0..).filter(|(two, _)| two[0] * two[1] < 0.0 && wanted(two[0]));
        let zero = |(two, at): (&[f64], i32)| f64::from(at) + two[0] / (two[0] - two[1]);
        changes.map(|change| atoms.up_to(span.at(zero(change), LAST))).collect()
    };
    let mut starts = crossings(&slopes, |before| before < 0.0);
    starts.extend(crossings(&curvatures, |_| true));
    starts.extend(crossings(&slopes, |before| before > 0.0));
    spaced(task, &Prefix::sparse(atoms), starts.into_iter(), (grid.rows / 10.0) as usize)
}

/// About some grid points, the coefficients of a polynomial in distance over bandwidth, fitted to
/// the counts within four bandwidths under Gaussian weights.
fn local_fits(
    counts: &[f64; POINTS],
    points: Range<usize>,
    bandwidth: f64,
    degree: usize,
) -> Vec<Vec<f64>> {
    let reach = (4.0 * bandwidth) as usize;
    // Every window clear of the ends has the same design, and so the same filters.
    let mut last = (None, Vec::new());
    let fit = |at: usize| {
        let (before, after) = (reach.min(at), reach.min(POINTS - 1 - at));
        if last.0 != Some((before, after)) {
            let distance = |point| (point as f64 - before as f64) / bandwidth;
            let distances: Vec<f64> = (0..=before + after).map(distance).collect();
            last = (Some((before, after)), least_squares_filters(&distances, degree));
        }
        last.1.iter().map(|filter| dot(filter, &counts[at - before..])).collect()
    };
    points.map(fit).collect()
}

/// For each coefficient, the vector whose product with the counts gives it: the rows of R⁻¹QᵀW½,
/// where QR factors the weighted powers by modified Gram–Schmidt.
fn least_squares_filters(distances: &[f64], degree: usize) -> Vec<Vec<f64>> {
    let roots: Vec<f64> = distances.iter().map(|u| (-u * u / 4.0).exp()).collect();
    let subtract = |from: &mut Vec<f64>, times: f64, other: &[f64]| {
        from.iter_mut().zip(other).for_each(|(x, y)| *x -= times * y);
    };
    let (mut q, mut r, mut power) = (Vec::<Vec<f64>>::new(), Vec::new(), roots.clone());
    for _ in 0..=degree {
        let (mut column, mut above) = (power.clone(), Vec::new());
        for earlier in &q {
            above.push(dot(earlier, &column));
            subtract(&mut column, above[above.len() - 1], earlier);
        }
        let norm = dot(&column, &column).sqrt();
        q.push(column.iter().map(|x| x / norm).collect());
        r.push((above, norm));
        power.iter_mut().zip(distances).for_each(|(x, u)| *x *= u);
    }
    for (term, (above, norm)) in r.iter().enumerate().rev() {
        let (earlier, rest) = q.split_at_mut(term);
        rest[0].iter_mut().for_each(|x| *x /= norm);
        earlier.iter_mut().zip(above).for_each(|(row, times)| subtract(row, *times, &rest[0]));
    }
    q.iter().map(|row| row.iter().zip(&roots).map(|(x, root)| x * root).collect()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Takes up to `most` landmarks in their order, and adds row quantiles for as many bins as are
/// short of `min_bins`. A sparse tail is full of landmarks that could bound no bin, so it skips
/// those within half a pre-bin of one taken, or with a rare bin's rows on one side.
fn spaced(
    task: &Task,
    prefix: &Prefix<impl Totals>,
    landmarks: impl Iterator<Item = usize>,
    most: usize,
) -> Prebins {
    let (parts, end, mut starts) = (wanted(task)?, prefix.len(), Vec::new());
    let apart = (prefix.rows(0, end) / (2 * parts) as f64).floor();
    for start in landmarks.filter(|start| (1..end).contains(start)) {
        let rows_to = |other: usize| prefix.rows(start.min(other), start.max(other));
        if starts.len() < most.min(parts - 1)
            && rows_to(0).min(rows_to(end)) >= task.min_rows
            && starts.iter().all(|other| *other != start && rows_to(*other) >= apart)
        {
            starts.push(start);
        }
    }
    let short = task.options.min_bins.saturating_sub(starts.len() + 1);
    starts.extend(quantiles_of(task.atoms, prefix, short + 1)?);
    Ok(starts)
}
