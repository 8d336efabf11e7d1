package dev.executors;

import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A task that needs more than a slot in the ring: a decorator, a ticket or, in a subclass, a future. */
class Job {
    final Object submitted;

    /** Set before the job is submitted. */
    @Nullable
    Ticket ticket;

    /** Its last index in the ring. */
    int slot;

    private @Nullable Runnable decorated;

    Job(Object submitted) {
        this.submitted = Objects.requireNonNull(submitted, "task");
    }

    Runnable handle() {
        return (Runnable) submitted;
    }

    final Runnable body() {
        return decorated == null ? handle() : decorated;
    }

    final void decorate(UnaryOperator<Runnable> decorator) {
        decorated = Objects.requireNonNull(decorator.apply(handle()), "The task decorator returned null.");
    }
}
