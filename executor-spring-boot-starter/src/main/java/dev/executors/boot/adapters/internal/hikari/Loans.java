package dev.executors.boot.adapters.internal.hikari;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.observe.WorkInFlight;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The connections that are lent, each under the name of its borrower's work. HikariCP never says which connection it means, so
 * a loan is known by its thread and its age. Times are in nanoseconds. Thread-safe.
 */
final class Loans {
    /** The borrower mostly returns a connection itself, so another's loan must fit better by this much. */
    private static final long OWN_ADVANTAGE = MILLISECONDS.toNanos(100);

    /** A connection that fits no loan of another thread this well was lent before we looked. */
    private static final long TOLERANCE = MILLISECONDS.toNanos(200);

    /** A little less than the time between two polls. */
    private static final long SPAN = MILLISECONDS.toNanos(200);

    private record Loan(Thread thread, long began, long waited, WorkInFlight.Piece piece) {}

    final WorkInFlight work = new WorkInFlight(WorkInFlight.Kind.LOANS);
    final LongAdder timeouts = new LongAdder();

    // Guarded by this. Oldest first.
    private final List<Loan> open = new ArrayList<>();
    private int excess;

    // Guarded by this: the loans of the span that began then, and what the span before it showed.
    private long spanBegan = System.nanoTime();
    private int lent;
    private long longestWait;
    private long allWaits;
    private int waitingBefore;
    private long passedOverSince = spanBegan;
    private @Nullable Duration shownWait;

    /** Whether the pool had half of its connections to spare, when it was last read. */
    volatile boolean hasPlenty = true;

    void lend(long waited) {
        long now = System.nanoTime();
        String name = borrower();
        WorkInFlight.Piece piece = work.begin(name);
        if (name.equals(WorkInFlight.OTHER)) {
            // Nothing says what is usual for work with no name. It may keep one for good, to hold a lock or to listen.
            piece.longWhen(() -> hasPlenty);
        }
        synchronized (this) {
            open.add(new Loan(Thread.currentThread(), now, waited, piece));
            lent++;
            longestWait = Math.max(longestWait, waited);
            allWaits += waited;
        }
    }

    /**
     * The longest wait of late, while threads wait and loans are quick. HikariCP lets borrowers overtake, so some then
     * wait for seconds, which no count shows. While loans are slow, the counts show more than the few waits that end.
     */
    synchronized Optional<Duration> longestWait(int waiting, long now) {
        if (now - spanBegan >= SPAN) {
            // If the waits that ended explain little of the waiting, the same threads still wait. One span may be
            // chance.
            boolean passedOver = 2 * allWaits < Math.min(waitingBefore, waiting) * (now - spanBegan);
            passedOverSince = passedOver ? passedOverSince : now;
            long longest = Math.max(longestWait, spanBegan - passedOverSince);
            shownWait = waiting > 0 && 2L * lent >= waiting ? Duration.ofNanos(longest) : null;
            spanBegan = now;
            waitingBefore = waiting;
            allWaits = longestWait = lent = 0;
        }
        return Optional.ofNullable(waiting > 0 ? shownWait : null);
    }

    private static String borrower() {
        return Objects.requireNonNullElse(Hooks.get().currentWork(), WorkInFlight.OTHER);
    }

    void takeBack(long held) {
        long began = System.nanoTime() - held;
        Loan best = null;
        synchronized (this) {
            long least = Long.MAX_VALUE;
            for (Loan loan : open) {
                long misfit = Math.abs(loan.began - began);
                boolean own = isOwn(loan);
                long score = own ? misfit : misfit + OWN_ADVANTAGE;
                // A pause of the JVM may come between HikariCP's reading of the clock and ours.
                if (score < least && (own || misfit < TOLERANCE)) {
                    least = score;
                    best = loan;
                }
            }
            open.remove(best);
        }
        if (best != null) {
            best.piece.end(false);
        }
    }

    /** A wait that was taken for a loan is younger than it was long. The thread's real loans are older than this timeout. */
    synchronized void timeOut() {
        timeouts.increment();
        work.turnAway(borrower());
        long now = System.nanoTime();
        open.stream()
                .filter(loan -> isOwn(loan) && now - loan.began < loan.waited)
                .findAny()
                .ifPresent(this::forget);
    }

    /**
     * A connection that its holder evicts is never reported back. So if there are more loans than connections in use, twice in a
     * row, the oldest go. Nothing can come back while this counts, and all that is listed was in use before.
     */
    synchronized void forgetEvicted(IntSupplier inUse) {
        int before = excess;
        excess = open.isEmpty() ? 0 : open.size() - inUse.getAsInt();
        for (int certain = Math.min(before, excess); certain > 0; certain--, excess--) {
            forget(open.get(0));
        }
    }

    private void forget(Loan loan) {
        open.remove(loan);
        loan.piece.end(true);
    }

    private static boolean isOwn(Loan loan) {
        return loan.thread.equals(Thread.currentThread());
    }
}
