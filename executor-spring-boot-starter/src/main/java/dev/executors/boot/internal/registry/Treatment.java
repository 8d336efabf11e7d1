package dev.executors.boot.internal.registry;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.PoolRecorder.Load;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.Trial.Outcome;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Version;
import dev.executors.diagnosis.Diagnosis.Change;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * One change that automatic first aid makes. It begins as a timed trial. If that is kept, its timer is set again while it is needed,
 * since the outage would return, and is cut short once it is not. Its overrides are those with its deadline, so a value that anybody
 * else sets is no longer its own. Not thread-safe.
 */
public final class Treatment {
    private static final long TIMER = MINUTES.toNanos(10);
    private static final long RENEW_BEFORE = MINUTES.toNanos(2);
    private static final long UNNEEDED_FOR = SECONDS.toNanos(30);

    /** A limit that is left over would refuse the victims of the next outage. */
    private static final long BLAMELESS_FOR = SECONDS.toNanos(5);

    private static final Duration LATELY = Duration.ofSeconds(3);

    private final DefaultRegisteredPool pool;
    private final @Nullable String task;
    private final Map<SettingKey, Object> values = new TreeMap<>();
    private final Version before;
    private final @Nullable Fare usual;

    /** The threads that the work would be short of without the change, or is held to by it. */
    private final int bound;

    private final long turnedAwayBefore;

    private long revision;
    private long until;
    private long neededAt;
    private long blamedAt;
    private long turnedAway;
    private boolean kept;
    private boolean blameless;

    public Treatment(RegisteredPool registered, Change change) {
        pool = (DefaultRegisteredPool) registered;
        task = change.task();
        before = pool.version();
        usual = pool.recording().usual().map(this::fareIn).orElse(null);
        int most = pool.requests().sizeLimit(before.layers());
        change.settings().forEach((setting, value) -> {
            SettingKey key = new SettingKey(task, setting);
            values.put(key, SettingKey.SIZES.contains(key) ? Math.min(most, (int) value) : value);
        });
        Object limit = change.settings().get(task == null ? Setting.MAX_SIZE : Setting.MAX_RUNNING);
        int threads = task == null ? pool.recording().lastStats().activeCount() : Integer.MAX_VALUE;
        bound = limit == null ? threads : Math.min(threads, (int) limit);
        turnedAwayBefore = readTurnedAway();
        blamedAt = pool.clock().now();
    }

    /**
     * Whether a trial could show it to be safe and of use, and no override stands in its way.
     *
     * <p>One instance cannot see what more connections do to the others, nor what a listener's resize does at its broker.
     *
     * @param limited the names that this and any other change of its trial hold back
     * @param diagnosed the pool whose diagnosis offers it
     */
    public boolean isCalledFor(Set<String> limited, String diagnosed) {
        PoolSettings now = before.layers().merged();
        if (pool.kind().equals("hikari")
                || pool.adapter() instanceof GuardedAdapter
                || before.layers().overrides().values().keySet().stream().anyMatch(this::concerns)) {
            return false;
        }
        // A limit refuses or delays work that may be a healthy peak, so others must be in real distress.
        if (task != null || (int) values.getOrDefault(SettingKey.of(Setting.MAX_SIZE), now.maxSize()) < now.maxSize()) {
            return pool.trials().survey(true).showsDistress(pool.name(), limited, diagnosed);
        }
        TrialJudge judge = pool.trials().judgeOfPresent();
        Load load = pool.recording().recent(LATELY);
        boolean worksItOff = load.arrivalsPerSecond() < 0.9 * load.completedPerSecond();
        return judge.hasBaseline()
                && (values.containsValue(QueueType.FAIR) || !worksItOff)
                && (judge.knowsSuccesses()
                        || pool.trials().survey(true).showsDistress(pool.name(), limited, diagnosed));
    }

    /** Either size bounds the other. */
    private boolean concerns(SettingKey key) {
        return values.containsKey(key)
                || (SettingKey.SIZES.contains(key) && SettingKey.SIZES.stream().anyMatch(values::containsKey));
    }

    /** Whether the other's trial is the pool's latest change. This one's then includes it, and both are kept or undone. */
    public boolean follows(Treatment other) {
        return before.revision() == other.revision;
    }

    /** Whether the other must wait for this to end. Its trial would keep this in force, or be cut short by this one's end. */
    public boolean makesWayFor(Treatment other) {
        if (!kept || !pool.equals(other.pool)) {
            return false;
        }
        long time = pool.clock().now();
        blamedAt = blameless ? time - BLAMELESS_FOR : blamedAt;
        return blameless || until - time <= SECONDS.toNanos(1);
    }

    /** Throws a {@link RefusedSettingsException.Conflict} if the pool has changed since this was made. */
    public void begin(String reason) {
        send(before, values, TIMER, true, StringUtils.truncate(reason, 400));
    }

    /** Call this each second. Gives what ended the change, once it is no longer in force as first aid's. */
    public Optional<Source> tend() {
        Version now = pool.version();
        Map<SettingKey, Object> own = now.layers().overrides().valuesUntil(until);
        long time = pool.clock().now();
        Fare lately = fareIn(pool.recording().recent(LATELY));
        long earlier = turnedAway;
        turnedAway = readTurnedAway();
        boolean refuses = turnedAway > earlier;
        // Seconds with no work show nothing new.
        blameless = lately.ended() + lately.busySeconds() > 0 ? isBlameless(lately, refuses) : blameless;
        blamedAt = blameless ? blamedAt : time;
        // Another's trial may hide these values, which come back if it is undone.
        if (pool.isOnTrial() && !pool.isRetired()) {
            neededAt = time;
            return Optional.empty();
        } else if (own.isEmpty() || pool.isRetired()) {
            return Optional.of(pool.lastSourceOf(values.keySet()));
        }
        kept |= pool.trial().filter(trial -> trial.outcome() == Outcome.KEPT).isPresent();
        neededAt = isNeeded(lately, refuses) ? time : neededAt;
        PoolSettings configured = before.layers().configured();
        if (!kept || SettingKey.differing(configured, now.layers().configured()).anyMatch(this::concerns)) {
            end(now, own, time, "It gives way to a later change.");
        } else if (time - neededAt >= UNNEEDED_FOR || time - blamedAt >= BLAMELESS_FOR) {
            long lost = turnedAway - turnedAwayBefore;
            String cost = lost > 0 ? " Meanwhile %d of %s were turned away.".formatted(lost, task) : "";
            end(now, own, time, "It is no longer needed." + cost);
        } else if (neededAt == time && until - time < RENEW_BEFORE && until > time) {
            send(now, own, TIMER, false, "It is still needed.");
        }
        return Optional.empty();
    }

    /** Work that is back to what it was before the trouble needs nothing, although it may reach a limit. */
    private boolean isNeeded(Fare now, boolean refuses) {
        boolean waiting = task == null && pool.recording().lastStats().waitingCount() > 0;
        return (now.nears(bound) || refuses || waiting) && (usual == null || now.exceeds(usual));
    }

    /** Whether the limited name runs as it usually does, or is slow only because others hold the connections. */
    private boolean isBlameless(Fare now, boolean refuses) {
        if (task == null || usual == null) {
            return false;
        }
        // A limit near the usual load keeps a surge from showing in the threads.
        return (!now.exceeds(usual) && !refuses)
                || pool.trials().watched().stream()
                        .anyMatch(other -> other.kind().equals("hikari") && onlyWaitsFor(other.recording(), now));
    }

    private boolean onlyWaitsFor(Recording connections, Fare now) {
        Fare held = fareIn(connections.recent(LATELY));
        return now.isExplainedBy(connections.lastStats().oldestWait())
                && connections
                        .usual()
                        .map(this::fareIn)
                        .filter(calm -> calm.ended() > 0 && !held.exceeds(calm))
                        .isPresent();
    }

    private long readTurnedAway() {
        return task == null ? 0 : pool.recording().turnedAway().getOrDefault(task, 0L);
    }

    private Fare fareIn(Load load) {
        return task == null ? Fare.ofAll(load) : Fare.of(load, task);
    }

    private void end(Version now, Map<SettingKey, Object> own, long time, String reason) {
        if (until - time > SECONDS.toNanos(1)) {
            send(now, own, SECONDS.toNanos(1), false, reason);
        }
    }

    private void send(Version version, Map<SettingKey, Object> settings, long nanos, boolean trial, String reason) {
        Map<String, Object> fields =
                new HashMap<>(Map.of("revision", version.revision(), "trial", trial, "reason", reason));
        settings.forEach((key, value) -> fields.put(Spelling.camelCase(key.setting()), Setting.format(value)));
        if (task != null) {
            fields.put("task", task);
        }
        long deadline = pool.clock().now() + nanos;
        try {
            pool.requests().change(new ChangeRequest(fields), Source.FIRST_AID, null, deadline);
        } catch (RuntimeException | Error failure) {
            if (trial) {
                pool.trials().disown(deadline); // a call that was not answered may yet begin it
            }
            throw failure;
        }
        revision = version.revision() + 1; // the answer's may be that of somebody's later change
        until = deadline;
    }
}
