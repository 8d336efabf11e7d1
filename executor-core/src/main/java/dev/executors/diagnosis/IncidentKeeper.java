package dev.executors.diagnosis;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.Trouble;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.internal.record.Excerpt;
import dev.executors.internal.record.Pace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pool's incidents, diagnoses each while it lasts, and tells of it. It looks at once, then after 3, 6, 12 seconds and so
 * on, and in the end once a minute; sooner if the pool's pace changes. A pool has at most one look waiting or under way, so the
 * work is bounded however many pools are in trouble. It tells under its lock, which keeps the order; nothing that it tells blocks.
 */
final class IncidentKeeper {
    private static final int KEPT = 20;

    private static final long MIN_INTERVAL = SECONDS.toNanos(3);
    private static final long MAX_INTERVAL = SECONDS.toNanos(60);

    /** Shorter trouble is logged only if it turns tasks away, or a second look names its culprit. */
    private static final long LOG_AFTER = SECONDS.toNanos(5);

    /** Shorter trouble is no incident, unless it turned tasks away or was diagnosed. */
    private static final Duration BLIP = Duration.ofMillis(2500);

    interface Observer {
        Look look() throws InterruptedException;
    }

    /** One incident. What is not final is guarded by its keeper. */
    static final class Spell {
        private final String id;
        private final Causes causes = new Causes();
        private final Excerpt seconds;
        private final long seenAt;
        private Trouble trouble;
        private Pace pace = Pace.CALM;
        private long lastLookAt;
        private long nextLookAt;

        /** Whether its present cause is still to be logged. */
        private boolean news;

        private boolean logged;

        /** The length of a queue with no bound, when it was last worth a word. */
        private int knownQueue;

        /** Whether its end, or the stop, has been told. Nothing follows that. */
        private boolean over;

        private Spell(Trouble trouble, Excerpt seconds, long now) {
            this.id = trouble.began().getEpochSecond() + "-"
                    + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), 12);
            this.trouble = trouble;
            this.seconds = seconds;
            this.seenAt = now;
            this.lastLookAt = now - MAX_INTERVAL;
            this.nextLookAt = now;
        }

        void dropDetails() {
            causes.dropStacks();
            seconds.discard();
        }

        private Incident toIncident() {
            Look main = causes.main();
            return new Incident(
                    id,
                    trouble.began(),
                    trouble.ended(),
                    trouble.turnedAway(),
                    main == null ? null : main.diagnosis(),
                    causes.toList(),
                    main == null ? null : main.traceId());
        }
    }

    private final Observer observer;
    private final Function<Instant, Excerpt> excerpts;
    private final TroubleLog log;
    private final Service service;
    private final Executor threads;
    private final LongSupplier clock;

    /** How long a look must wait before it begins. */
    private final LongSupplier delay;

    /** Newest first. */
    @GuardedBy("this")
    private final Deque<Spell> spells = new ArrayDeque<>(0);

    @GuardedBy("this")
    private boolean looking;

    @GuardedBy("this")
    private boolean closed;

    IncidentKeeper(
            Observer observer,
            Function<Instant, Excerpt> excerpts,
            TroubleLog log,
            Service service,
            Executor threads,
            LongSupplier clock,
            LongSupplier delay) {
        this.observer = observer;
        this.excerpts = excerpts;
        this.log = log;
        this.service = service;
        this.threads = threads;
        this.clock = clock;
        this.delay = delay;
    }

    /** Called by the recorder each second of a spell, and at its end. */
    void troubleSeen(Trouble trouble, Pace pace) {
        if (!claimLook(trouble, pace)) {
            return;
        }
        try {
            threads.execute(this::look);
        } catch (RuntimeException | OutOfMemoryError noThread) {
            lookEnded();
            log.diagnosisFailed(noThread);
        }
    }

    synchronized List<Incident> incidents() {
        return spells.stream().map(Spell::toIncident).toList();
    }

    synchronized List<Point> secondsOf(String id) {
        return spells.stream()
                .filter(spell -> spell.id.equals(id))
                .flatMap(spell -> spell.seconds.points().stream())
                .toList();
    }

    /** That of the open incident's present cause, if it has one yet. With no open incident, the given one. */
    synchronized Optional<Verdict> verdictOr(Optional<Verdict> calm) {
        Spell spell = ongoingSpell();
        return spell == null
                ? calm
                : Optional.ofNullable(spell.causes.present())
                        .map(look -> look.diagnosis().verdict());
    }

    synchronized Optional<Diagnosis.Cause> presentCause() {
        return Optional.ofNullable(ongoingSpell())
                .map(spell -> spell.causes.present())
                .map(look -> look.diagnosis().cause());
    }

    /** Tells of an open incident for the last time. */
    synchronized void writeOut() {
        Spell spell = ongoingSpell();
        if (spell != null) {
            tellEnd(spell);
        }
    }

    /** Also drops a look that has not begun. */
    synchronized void close() {
        writeOut();
        closed = true;
        spells.forEach(service::forget);
    }

    private synchronized boolean claimLook(Trouble trouble, Pace pace) {
        if (closed) {
            return false;
        }
        long now = clock.getAsLong();
        Spell spell = spellOf(trouble, now);
        if (trouble.ended() != null) {
            end(spell, trouble.ended());
        } else if (pace == Pace.CALM) {
            spell.causes.noteCalm();
        } else if (pace != spell.pace) {
            // The pace of slow tasks changes all the time, so an old incident is in less of a hurry.
            hurry(spell, Math.min(MAX_INTERVAL, now - spell.seenAt) / 4);
        }
        spell.pace = pace;
        // A look at a calm second could show only the recovery.
        boolean due = trouble.ended() == null && pace != Pace.CALM && now - spell.nextLookAt >= 0;
        if (looking || !(due || log.awaitsDiagnosis())) {
            return false;
        }
        looking = true;
        spell.lastLookAt = now;
        spell.nextLookAt = now + Math.max(MIN_INTERVAL, Math.min(MAX_INTERVAL, now - spell.seenAt));
        return true;
    }

    private static void hurry(Spell spell, long interval) {
        long soon = spell.lastLookAt + Math.max(MIN_INTERVAL, interval);
        spell.nextLookAt += Math.min(0, soon - spell.nextLookAt);
    }

    @GuardedBy("this")
    private Spell spellOf(Trouble trouble, long now) {
        Spell spell = spells.peekFirst();
        if (spell == null || !spell.trouble.began().equals(trouble.began())) {
            spell = new Spell(trouble, excerpts.apply(trouble.began()), now);
            spells.addFirst(spell);
        }
        spell.trouble = trouble;
        return spell;
    }

    @GuardedBy("this")
    private void end(Spell spell, Instant ended) {
        spell.seconds.endAt(ended);
        tellEnd(spell);
        service.keep(spell);
        boolean blip = spell.causes.present() == null
                && spell.trouble.turnedAway() == 0
                && Duration.between(spell.trouble.began(), ended).compareTo(BLIP) < 0;
        if (blip || spells.size() > KEPT) {
            service.forget(blip ? spells.removeFirst() : spells.removeLast());
        }
    }

    @GuardedBy("this")
    private void tellEnd(Spell spell) {
        if (spell.over) {
            return;
        }
        Incident incident = spell.toIncident();
        boolean diagnosed = incident.diagnosis() != null;
        if (incident.ended() != null ? spell.logged : diagnosed || clock.getAsLong() - spell.seenAt >= LOG_AFTER) {
            log.end(incident);
            spell.logged = false;
        }
        spell.over = true;
        try {
            if (diagnosed) {
                service.listener.closed(incident);
            }
        } catch (OutOfMemoryError full) {
            spell.over = false; // The recorder then tells the end again.
            throw full;
        }
    }

    private void look() {
        try {
            Spell spell = ongoingSpell();
            boolean refusal = log.awaitsDiagnosis();
            if (spell == null) {
                log.refusalPassed();
                return;
            }
            if (!refusal) {
                logMeanwhile(spell);
            }
            keep(spell, observer.look(), refusal);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (Throwable thrown) {
            log.diagnosisFailed(thrown);
        } finally {
            lookEnded();
        }
    }

    private synchronized @Nullable Spell ongoingSpell() {
        Spell spell = spells.peekFirst();
        return closed || spell == null || spell.trouble.ended() != null ? null : spell;
    }

    /** On a busy machine one look can use up the budget for ten seconds. The log does not wait that long for the next. */
    private synchronized void logMeanwhile(Spell spell) {
        if (delay.getAsLong() >= MIN_INTERVAL) {
            logNews(spell);
        }
    }

    private synchronized void keep(Spell spell, Look look, boolean refusal) {
        long now = clock.getAsLong();
        boolean first = spell.causes.present() == null;
        // A look that had to wait may have seen only what came after the end.
        boolean news = !spell.over && spell.causes.add(look, now);
        if (news) {
            spell.news = true;
            service.listener.diagnosed(spell.toIncident(), look.diagnosis(), look.traceId(), first);
        }
        if (spell.causes.awaitsSecondLook() || (news && !first)) {
            hurry(spell, 0);
        }
        // The cause stays the same until the heap is full, and that is too late to hear of it.
        if (look.growingQueue() / 2 >= Math.max(1, spell.knownQueue) && !spell.over) {
            spell.knownQueue = look.growingQueue();
            if (spell.logged) {
                log.queueGrows(spell.toIncident(), look);
            }
        }
        if (refusal) {
            log.refusal(spell.toIncident(), look);
            spell.logged |= look.showsTrouble();
            spell.news &= !look.showsTrouble();
        } else if (look.showsTrouble()
                && now - spell.seenAt >= (look.diagnosis().cause() == null ? LOG_AFTER : MIN_INTERVAL)) {
            logNews(spell);
        }
    }

    @GuardedBy("this")
    private void logNews(Spell spell) {
        Look present = spell.causes.present();
        if (spell.news && !spell.over && present != null) {
            spell.news = false;
            spell.logged |= log.lastingTrouble(spell.toIncident(), present, spell.logged);
        }
    }

    private synchronized void lookEnded() {
        looking = false;
    }
}
