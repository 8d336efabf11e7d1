package dev.executors.boot.internal.config;

import dev.executors.Setting;
import dev.executors.ThreadType;
import dev.executors.boot.internal.SettingParser;
import dev.executors.boot.internal.Spelling;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Judges the keys that are not ours but stand near ours. An application may have keys of its own there, and Kubernetes
 * sets variables for a service named {@code executors}. So a key is refused only if one correction would make it ours.
 */
record SlipCheck(List<KeyWords> strays, Collection<PoolName> pools) {

    void run(ListableBeanFactory beans, Problems problems) {
        for (KeyWords key : strays) {
            (key.hasOurPrefix() ? wrongKey(key) : wrongPrefix(key))
                    .filter(slip -> !ApplicationKeys.contain(key.entry().key(), beans))
                    .ifPresent(slip -> problems.badKey(key.entry(), slip.cause, slip.fix));
        }
    }

    private record Slip(String cause, String fix) {}

    private static Optional<Slip> wrongPrefix(KeyWords key) {
        boolean onlyIndented = key.prefix().equalsIgnoreCase(Keys.PREFIX);
        boolean looksLikeOurs = Spelling.match(key.word(0), Keys.GROUPS).isPresent()
                ? onlyIndented || !settingStarts(key).isEmpty() || key.isEmpty()
                : Spelling.match(key.from(0), Keys.OPTIONS)
                        .filter(option -> onlyIndented || !option.equals(Keys.ENABLED)) // anything may be enabled
                        .isPresent();
        if (!looksLikeOurs) {
            return Optional.empty();
        } else if (onlyIndented && !key.isVariable()) {
            return Optional.of(new Slip("is under spring", "Move executors to the top level."));
        }
        String prefix = key.isVariable() ? "EXECUTORS" : Keys.PREFIX;
        return Optional.of(new Slip("has the wrong prefix", "Did you mean " + prefix + key.rest() + "?"));
    }

    private Optional<Slip> wrongKey(KeyWords key) {
        return option(key)
                .or(() -> group(key))
                .or(() -> declaredPool(key))
                .map(meant -> "Did you mean " + (key.isVariable() ? Keys.variable(meant) : meant) + "?")
                .or(() -> key.isVariable() ? Optional.empty() : misplacedSetting(key))
                .map(fix -> new Slip("is not a known key", fix));
    }

    /** Nothing else belongs under {@code watch} or {@code adoption}. A variable does not show where its words end. */
    private static Optional<String> option(KeyWords key) {
        String first = key.word(0).equals("adopt") ? "adoption" : key.word(0);
        List<String> beside = Keys.OPTIONS.stream()
                .filter(option -> !key.isVariable() && option.startsWith(first + "."))
                .toList();
        return Keys.OPTIONS.stream()
                .filter(option -> resembles(key.from(0), option) || resembles(key.from(0), option + ".enabled"))
                .findFirst()
                .or(() -> Optional.of(Keys.AUTOMATIC_FIRST_AID)
                        .filter(option -> Spelling.lettersAndDigits(key.from(0)).contains("firstaid")))
                .or(() -> Spelling.nearest(key.from(0), beside))
                .or(() -> beside.stream().findFirst())
                .filter(option -> group(key).isEmpty())
                .map(Keys::path);
    }

    /** As in {@code pool.orders.core-size}. Every group but the defaults has a name before the setting. */
    private static Optional<String> group(KeyWords key) {
        List<Integer> starts = settingStarts(key);
        boolean namesOnlyAPool = !key.isVariable() && key.words().size() == 2 && key.isEmpty();
        return Keys.GROUPS.stream()
                .filter(group -> resembles(key.word(0), group)
                        || (group.equals(Keys.ADOPTED) && key.word(0).equals("adoption")))
                .filter(group -> group.equals(Keys.DEFAULTS)
                        ? starts.contains(1)
                        : namesOnlyAPool || starts.stream().anyMatch(start -> start > 1))
                .findFirst()
                .map(Keys::path);
    }

    /** As in {@code orders.core-size}, where {@code orders} is declared. */
    private Optional<String> declaredPool(KeyWords key) {
        return settingStarts(key).stream()
                .flatMap(start -> pools.stream()
                        .filter(pool -> Spelling.uniform(pool.name()).equals(Spelling.uniform(key.upTo(start))))
                        .map(pool -> pool.path() + "." + key.from(start)))
                .findFirst();
    }

    /** As in {@code core-size} or {@code orders.core-size}. Beside a key that is no setting, it is the application's. */
    private Optional<String> misplacedSetting(KeyWords key) {
        int start = key.words().size() - 1;
        boolean amongSettings = strays.stream()
                .filter(other -> other.hasOurPrefix() && !other.isVariable())
                .filter(other ->
                        other.words().size() > start && other.upTo(start).equals(key.upTo(start)))
                .allMatch(other -> settingStarts(other).contains(start));
        if (start > 1 || !amongSettings) {
            return Optional.empty();
        }
        return Optional.of((start == 0
                        ? "Put it under executors.defaults, or under a pool."
                        : "Pools go under executors.pools, and the settings of existing ones under executors.adopted.")
                + " If the key is the application's own, read it with @Value or @ConfigurationProperties.");
    }

    /** Each index from which the remaining words are a setting of ours, or nearly. */
    private static List<Integer> settingStarts(KeyWords key) {
        return IntStream.range(0, key.words().size())
                .filter(start -> Keys.SETTINGS.stream()
                        .anyMatch(setting -> resembles(key.from(start), setting) && fits(setting, key)))
                .boxed()
                .toList();
    }

    /** Elsewhere, {@code threads} is a number. */
    private static boolean fits(String setting, KeyWords key) {
        return !setting.equals(Setting.THREADS.key())
                || new SettingParser(setting, key.entry().text(), problem -> {})
                        .as(ThreadType.class)
                        .isPresent();
    }

    /** With another first letter it is another word, as {@code batch} is beside {@code watch}. */
    private static boolean resembles(String typed, String ours) {
        return typed.toLowerCase(Locale.ROOT).startsWith(ours.substring(0, 1)) && Spelling.isTypo(typed, ours);
    }
}
