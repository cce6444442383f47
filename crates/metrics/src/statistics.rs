use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub, SubAssign};

/// chrF needs the most: three counts for each of six orders.
const SLOTS: usize = 18;

/// What one metric needs to know of some sentences. The statistics of a corpus are the sum of those
/// of its sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics(pub(crate) [f64; SLOTS]);

impl Statistics {
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut statistics = Self::default();
        for (index, value) in values.into_iter().enumerate() {
            statistics.0[index] = value;
        }
        statistics
    }
}

impl AddAssign for Statistics {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, value)| *sum += value);
    }
}

impl SubAssign for Statistics {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, value)| *sum -= value);
    }
}

impl Add for Statistics {
    type Output = Self;

    #[inline]
    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sub for Statistics {
    type Output = Self;

    #[inline]
    fn sub(mut self, other: Self) -> Self {
        self -= other;
        self
    }
}

impl Sum for Statistics {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}

impl<'a> Sum<&'a Self> for Statistics {
    fn sum<I: Iterator<Item = &'a Self>>(all: I) -> Self {
        all.copied().sum()
    }
}

/// A quotient that is 0 where there is nothing to divide by.
pub(crate) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
