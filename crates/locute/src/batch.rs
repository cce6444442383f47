//! Serves a stream of inputs on several threads, and answers in their order.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, mpsc};

/// Unification recurses along lists, and a sentence's relations are one.
pub(crate) const STACK_BYTES: usize = 64 << 20;
/// How many answers may wait for a slow input before them, which keeps memory flat.
const WINDOW: usize = 1024;

/// Gives each input to `work` on one of `threads` threads, each of which has a `worker` of its own,
/// and each result to `deliver` as soon as all before it are there. If `work` panics, `deliver` gets
/// `None`, and the thread goes on with a new worker.
pub fn map_in_order<I: Send, W, O: Send, E>(
    inputs: impl Iterator<Item = I> + Send,
    threads: usize,
    worker: impl Fn() -> W + Sync,
    work: impl Fn(&mut W, &I) -> O + Sync,
    mut deliver: impl FnMut(I, Option<O>) -> Result<(), E>,
) -> Result<(), E> {
    let (permit, permits) = mpsc::channel();
    let source = Mutex::new((inputs.fuse().enumerate(), permits));
    let next = || {
        let (inputs, permits) = &mut *source.lock().ok()?;
        permits.recv().ok().and_then(|()| inputs.next())
    };
    let (answer, answers) = mpsc::channel();
    std::thread::scope(|scope| {
        // Dropped on an early return, which stops the threads.
        let (permit, answers) = (permit, answers);
        (0..WINDOW.max(threads)).for_each(|_| permit.send(()).expect("the receiver is alive"));
        for answer in vec![answer; threads.max(1)] {
            let serve = || {
                let (answer, mut state) = (answer, None);
                while let Some((number, input)) = next() {
                    let output = catch_unwind(AssertUnwindSafe(|| {
                        work(state.get_or_insert_with(&worker), &input)
                    }))
                    .ok();
                    state.take_if(|_| output.is_none());
                    if answer.send((number, input, output)).is_err() {
                        break;
                    }
                }
            };
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, serve)
                .expect("a thread starts");
        }
        let (mut waiting, mut due) = (BTreeMap::new(), 0);
        for (number, input, output) in answers {
            waiting.insert(number, (input, output));
            while let Some((input, output)) = waiting.remove(&due) {
                deliver(input, output)?;
                due += 1;
                let _ = permit.send(());
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::map_in_order;

    #[test]
    fn answers_keep_their_order_and_a_panic_costs_one() {
        let mut answers = Vec::new();
        let work = |(): &mut (), &number: &usize| 6000 / number.abs_diff(7);
        map_in_order(
            0..3000,
            3,
            || (),
            work,
            |_, answer| {
                answers.push(answer);
                Ok::<(), ()>(())
            },
        )
        .unwrap();
        assert!(
            answers
                .into_iter()
                .eq((0..3000_usize).map(|number| 6000_usize.checked_div(number.abs_diff(7))))
        );
    }
}
