package dev.executors.boot.internal.registry;

import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.SettingParser;
import dev.executors.boot.internal.registry.AdapterCaller.Asker;
import dev.executors.boot.internal.registry.ConfiguredKeys.PoolKeys;
import dev.executors.boot.internal.registry.ConfiguredKeys.Reloaded;
import dev.executors.boot.internal.registry.ConfiguredKeys.Value;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Cause;
import dev.executors.internal.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts one pool's {@link PoolKeys} in force, and remembers why it could not. */
final class PoolConfigurer {
    private static final Log log = Logs.of(PoolRegistry.class);
    private static final SettingKey TARGET_WAIT = SettingKey.of(Setting.TARGET_WAIT);

    private final DefaultRegisteredPool pool;
    private final PoolAdapter adapter;

    /** What the pool came with. A setting returns to this when its key is removed. */
    private final PoolSettings original;

    /** Whether the configuration has ever had a key for the pool. */
    private volatile boolean named;

    // Written under the pool's lock.
    private volatile PoolKeys inForce = PoolKeys.NONE;
    private volatile List<Problem> refusal = List.of();
    private volatile List<Problem> failure = List.of();

    PoolConfigurer(DefaultRegisteredPool pool, PoolAdapter adapter, PoolSettings original) {
        this.pool = pool;
        this.adapter = adapter;
        this.original = original;
    }

    Map<SettingKey, Reloaded> reloaded() {
        return inForce.reloaded();
    }

    /** The configured one, for the recorder. No adapter has to know that setting. */
    @Nullable
    Duration targetWait() {
        Value value = inForce.values().get(TARGET_WAIT);
        return value == null ? null : (Duration) value.value();
    }

    /** Why the pool's latest keys did not pass its checks. */
    List<Problem> refusal() {
        return refusal;
    }

    /** Why the pool's latest keys are not in force: they did not pass, or the adapter failed. */
    List<Problem> unapplied() {
        List<Problem> refused = refusal;
        return refused.isEmpty() ? failure : refused;
    }

    /** Whether the keys ask for other values than the pool has from its present ones. */
    boolean isChangedBy(PoolKeys keys) {
        return !keys.values().equals(inForce.values());
    }

    /** Why the pool could not take the keys. It takes the pool's lock only if there is something to check. */
    List<Problem> check(PoolKeys keys) {
        return isChangedBy(keys) ? within(asker -> checkNow(keys)) : List.of();
    }

    private List<Problem> checkNow(PoolKeys keys) {
        try (LockHold hold = pool.begin()) {
            plan(pool.catchUp(hold), keys);
            return List.of();
        } catch (RefusedSettingsException e) {
            return e.problems();
        } catch (RuntimeException e) {
            return failed("could not be checked", e);
        }
    }

    /**
     * Puts the latest keys in force, and returns the problems. They are read under the pool's lock, so of a reload and
     * an adoption that race, the later one cannot bring older keys.
     */
    List<Problem> follow(Supplier<PoolKeys> latest) {
        return follow(latest, Cause.of(Source.CONFIGURATION, "executors.adopted"), Runnable::run);
    }

    private List<Problem> follow(Supplier<PoolKeys> latest, Cause cause, Executor asker) {
        if (!isNamed(latest.get())) {
            return List.of();
        }
        named = true;
        try (LockHold hold = pool.begin()) {
            hold.finishOn(asker);
            refusal = List.of();
            failure = List.of();
            if (!pool.isRetired()) {
                putInForce(hold, latest.get(), cause);
            }
            return unapplied();
        }
    }

    /** The same for a reload, which waits for an adapter only so long. */
    List<Problem> followReload(Supplier<PoolKeys> latest, String reason) {
        Cause cause = Cause.of(Source.RELOAD, reason);
        return pool.isManaged() || !isNamed(latest.get())
                ? follow(latest, cause, Runnable::run)
                : within(asker -> follow(latest, cause, asker));
    }

    /** No reload waits for an adapter that the configuration has never named. */
    private boolean isNamed(PoolKeys latest) {
        return named || !latest.equals(PoolKeys.NONE);
    }

    /** An adapter that hangs must not end the reloading of all pools. */
    private List<Problem> within(Function<Asker, List<Problem>> work) {
        try {
            return pool.caller().call("reload", work);
        } catch (AdapterCaller.NoAnswer e) {
            Problem late = e.problem(path());
            return List.of(Problem.of(path(), null, late.cause(), late.fix() + " The next reload tries again."));
        } catch (RuntimeException | Error e) {
            return failed("could not be applied", e);
        }
    }

    private void putInForce(LockHold hold, PoolKeys keys, Cause cause) {
        boolean checked = false;
        try {
            PoolLayers next = plan(pool.applier().noteDirectChange(hold), keys);
            checked = true;
            if (isChangedBy(keys)) {
                next = pool.applier().putInForce(hold, from -> plan(from, keys), RegistryClock.NEVER, false);
            }
            record(hold, keys, next, cause);
        } catch (RuntimeException e) {
            if (!checked && e instanceof RefusedSettingsException refused) {
                refusal = refused.problems();
            } else {
                failure = failed("could not be applied", e);
            }
        }
    }

    /** Stores keys, and the layers that were made of them and are in force. */
    void record(LockHold hold, PoolKeys keys, PoolLayers next, Cause cause) {
        named = true;
        inForce = keys;
        pool.recordCommitted(hold, next, cause);
    }

    /** The layers with the keys beneath the overrides. */
    PoolLayers plan(PoolLayers from, PoolKeys keys) {
        return isChangedBy(keys) ? beneathOverrides(from, settingsWith(keys.values()), keys.values()) : from;
    }

    /** Takes settings that would do if the pool had no overrides, and the values in them that came from keys. */
    PoolLayers beneathOverrides(PoolLayers from, PoolSettings configured, Map<SettingKey, Value> values) {
        try {
            return from.withConfiguration(adapter, configured);
        } catch (RefusedSettingsException e) {
            throw new RefusedSettingsException(e.problems().stream()
                    .map(problem -> withoutSecrets(problem, values))
                    .map(problem -> new Problem(
                            path() + "." + problem.key(),
                            problem.value(),
                            "with the running pool's overrides",
                            problem.cause(),
                            problem.fix() + " Or reset the pool through the endpoint."))
                    .toList());
        }
    }

    String path() {
        return "executors." + (pool.isDeclared() ? adapter.kind() + "s." : "adopted.") + pool.name();
    }

    private PoolSettings settingsWith(Map<SettingKey, Value> values) {
        List<Problem> problems = new ArrayList<>();
        Map<SettingKey, Object> accepted = new HashMap<>();
        values.forEach((key, value) -> {
            Set<Setting> changeable = key.changeableIn(adapter);
            if (changeable.contains(key.setting())) {
                accepted.put(key, value.value());
            } else if (!key.equals(TARGET_WAIT)) {
                String none =
                        key.task() == null ? "Remove it: the pool can only be read." : TaskControls.remedy(adapter);
                problems.add(value.problem(
                        "cannot be changed in this " + adapter.kind() + " pool",
                        ChangeRequest.offer("Use any of", changeable, Setting::key, none)));
            }
        });
        PoolSettings.Builder builder =
                Overrides.NONE.with(accepted, RegistryClock.NEVER).over(original);
        accepted.forEach((key, value) -> key.put(builder, value, true));
        try {
            PoolSettings settings = builder.build();
            if (values.containsKey(TARGET_WAIT)) {
                builder.set(Setting.TARGET_WAIT, values.get(TARGET_WAIT).value())
                        .build(); // only to check it
            }
            if (problems.isEmpty()) {
                adapter.check(settings);
                return settings;
            }
        } catch (IllegalArgumentException e) {
            PoolLayers.refusal(adapter, e).problems().forEach(problem -> problems.add(atItsKey(problem, values)));
        }
        throw new RefusedSettingsException(problems);
    }

    private Problem atItsKey(Problem raw, Map<SettingKey, Value> values) {
        Problem problem = withoutSecrets(raw, values);
        Optional<Setting> own = SettingParser.settingNamed(problem.key());
        for (var entry : values.entrySet()) {
            SettingKey key = entry.getKey();
            boolean ofItsName = raw.key().equals("task") && Objects.equals(key.task(), raw.value());
            if (ofItsName || key.path().equals(own.map(Setting::key).orElse(problem.key()))) {
                return entry.getValue().problem(problem.cause(), problem.fix());
            }
        }
        return own.map(setting -> new Problem(
                        path() + "." + setting.key(),
                        problem.value(),
                        "the pool's own value",
                        problem.cause(),
                        problem.fix()))
                .orElseGet(() -> Problem.of(path(), null, "is " + problem.cause(), problem.fix()));
    }

    /** The core and the adapters quote values in their messages. */
    private static Problem withoutSecrets(Problem problem, Map<SettingKey, Value> values) {
        String value = problem.value();
        return Problem.of(
                problem.key(),
                value == null ? null : hide(value, values),
                hide(problem.cause(), values),
                hide(problem.fix(), values));
    }

    private static String hide(String text, Map<SettingKey, Value> values) {
        String hidden = text;
        for (Value value : values.values()) {
            String word = "\\b" + Pattern.quote(Setting.format(value.value())) + "\\b";
            hidden = hidden.replaceAll(word, Matcher.quoteReplacement(value.shown()));
        }
        return hidden;
    }

    /** The endpoint serves the problem, and the message of an adapter's failure may quote a secret. */
    private List<Problem> failed(String cause, Throwable thrown) {
        log.error("The configuration of pool '" + pool.name() + "' " + cause, thrown);
        return List.of(Problem.of(
                path(),
                null,
                cause + ": " + thrown.getClass().getName(),
                "The log says why. The next reload tries again."));
    }
}
