package dev.executors;

import dev.executors.internal.Ticker;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** When a periodic job runs next. Times are the pool's clock's. */
sealed interface Repetition {

    /** Called under the pool's lock, when the run that was due at {@code lastDue} has ended. */
    long nextDue(long lastDue, long now);

    record FixedRate(long period) implements Repetition {
        @Override
        public long nextDue(long lastDue, long now) {
            return Ticker.plus(lastDue, period);
        }
    }

    record FixedDelay(long delay) implements Repetition {
        @Override
        public long nextDue(long lastDue, long now) {
            return Ticker.plus(now, delay);
        }
    }

    /** The trigger is user code, so the worker asks it before it takes the lock. */
    final class Triggered implements Repetition {
        private final Supplier<@Nullable Duration> trigger;
        private long answer;

        Triggered(Supplier<@Nullable Duration> trigger) {
            this.trigger = trigger;
        }

        /** Tells whether there is a next run. */
        boolean ask(Ticker ticker) {
            Duration delay = trigger.get();
            if (delay != null) {
                long nanos = Ticker.nanos(delay);
                answer = nanos < 0 ? Math.max(0, ticker.now() + nanos) : Ticker.plus(ticker.now(), nanos);
            }
            return delay != null;
        }

        @Override
        public long nextDue(long lastDue, long now) {
            return answer;
        }
    }
}
