package dev.executors.boot.internal.registry;

import dev.executors.boot.Problem;
import dev.executors.boot.internal.Spelling;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one configuration that the registry follows. A declared pool's settings are not among them.
 *
 * @param declared by the pool's name
 * @param adopted by an {@linkplain AdoptedNames exact or a relaxed} name; the pool may come later. An exact name also has
 *     the keys of its relaxed one that prevail.
 */
public record ConfiguredKeys(Map<String, PoolKeys> declared, Map<String, PoolKeys> adopted) {
    static final ConfiguredKeys NONE = new ConfiguredKeys(Map.of(), Map.of());

    /**
     * One pool's keys.
     *
     * @param spelling an adopted pool's name as it was first written, or else empty
     * @param values what goes on top of the settings that an adopted pool came with
     * @param reloaded what the sources that can be reloaded ask for, whether or not they prevail
     */
    public record PoolKeys(String spelling, Map<SettingKey, Value> values, Map<SettingKey, Reloaded> reloaded) {
        static final PoolKeys NONE = new PoolKeys(Map.of(), Map.of());

        public PoolKeys(Map<SettingKey, Value> values, Map<SettingKey, Reloaded> reloaded) {
            this("", values, reloaded);
        }
    }

    /**
     * A valid value of an adopted pool.
     *
     * @param key as it was written
     * @param shown the value for messages, which is hidden if it may be a secret
     */
    public record Value(String key, Object value, String shown, String origin) {
        Problem problem(String cause, String fix) {
            return new Problem(key, shown, origin, cause, fix);
        }
    }

    /**
     * A value from a source that can be reloaded.
     *
     * @param value null if it cannot be read, which is no fault while another source outranks it
     * @param shown the value for messages, which is hidden if it may be a secret
     * @param outrankedBy the entry of a higher source, if there is one
     */
    public record Reloaded(
            String key,
            @Nullable Object value,
            String shown,
            @Nullable String outrankedBy) {}

    PoolKeys of(DefaultRegisteredPool pool) {
        return pool.isDeclared()
                ? declared.getOrDefault(pool.name(), PoolKeys.NONE)
                : adopted.getOrDefault(AdoptedNames.exact(pool.name()), relaxed(pool.name()));
    }

    /** The keys with no brackets that reach an adopted pool. Those of {@code ab-c} do not reach {@code a-bc}. */
    PoolKeys relaxed(String pool) {
        PoolKeys keys = adopted.get(AdoptedNames.relaxed(pool));
        return keys == null || Spelling.haveOtherWords(keys.spelling, pool) ? PoolKeys.NONE : keys;
    }
}
