//! The engines of the catalogue. They use nothing that an outside crate could not.

pub mod binary_cut;
mod categorical;
mod chi_merge;
mod divergence;
mod numerical;
mod optimal;
mod orbe;

use crate::data::Kind;
use crate::engine::catalogue::{Domain, Entry, Parameter};
use crate::target::TargetKind;

pub(crate) static ENTRIES: &[&Entry] = &[
    &optimal::NUMERICAL,
    &numerical::greedy::JEDI,
    &numerical::greedy::JEDI_MWOE,
    &numerical::greedy::MOB,
    &numerical::greedy::MRBLP,
    &numerical::greedy::OSLP,
    &numerical::greedy::MBLP,
    &numerical::greedy::BB,
    &numerical::exact::DP,
    &divergence::NUMERICAL,
    &numerical::spread::EWB,
    &numerical::spread::KMB,
    &numerical::spread::UBSD,
    &numerical::density::LDB,
    &numerical::density::LPDB,
    &numerical::entropy::UDT,
    &numerical::exact::SKETCH,
    &chi_merge::NUMERICAL,
    &numerical::greedy::FETB,
    &numerical::entropy::MDLP,
    &numerical::entropy::FAST_MDLP,
    &numerical::greedy::IR,
    &orbe::NUMERICAL,
    &numerical::quantile::QUANTILE,
    &binary_cut::ENTRY,
    &optimal::CATEGORICAL,
    &categorical::greedy::JEDI,
    &categorical::greedy::JEDI_MWOE,
    &categorical::greedy::GMB,
    &categorical::greedy::MBA,
    &categorical::greedy::MILP,
    &categorical::greedy::MOB,
    &categorical::greedy::SWB,
    &categorical::greedy::UDT,
    &categorical::exact::IVB,
    &categorical::exact::DP,
    &categorical::exact::SBLP,
    &chi_merge::CATEGORICAL,
    &categorical::greedy::FETB,
    &divergence::CATEGORICAL,
    &categorical::sketch::SKETCH,
    &categorical::annealing::SAB,
    &orbe::CATEGORICAL,
];

/// What a numerical entry has unless it says otherwise.
const FOR_NUMBERS: Entry = Entry {
    id: "",
    kind: Kind::Numerical,
    mechanism: "",
    exact: false,
    advice: "",
    cost: "P²",
    same_as: None,
    order_dependent: false,
    targets: &[TargetKind::Binary],
    prebins: Some(20),
    constrained: false,
    parameters: &[],
    build: |_| unreachable!("every entry has a recipe of its own"),
    settle: |_| Ok(()),
};

/// What a categorical entry has unless it says otherwise.
const FOR_LEVELS: Entry = Entry { kind: Kind::Categorical, cost: "d log d", ..FOR_NUMBERS };

const ANY_CLASSES: &[TargetKind] = &[TargetKind::Multiclass, TargetKind::Binary];

const fn max_iterations(help: &'static str) -> Parameter {
    Parameter { name: "max_iterations", default: "1000", domain: Domain::Whole(1, u64::MAX), help }
}

const fn convergence_threshold(help: &'static str) -> Parameter {
    let domain = Domain::Between(0.0, f64::INFINITY);
    Parameter { name: "convergence_threshold", default: "1e-6", domain, help }
}
