package dev.executors.boot.autoconfigure;

import dev.executors.boot.Problem;
import dev.executors.boot.internal.SettingParser;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertyResolver;

/** Reads the values of entries, placeholders included, and collects the problems of those that it cannot. */
record ValueReader(PropertyResolver placeholders, Collection<Problem> problems) {

    <T> Optional<T> read(@Nullable ConfigEntry entry, Class<T> type) {
        return read(entry, parser -> parser.as(type));
    }

    <T> Optional<T> read(@Nullable ConfigEntry entry, Function<SettingParser, Optional<T>> parse) {
        if (entry == null) {
            return Optional.empty();
        }
        String text;
        try {
            text = placeholders.resolveRequiredPlaceholders(entry.text());
        } catch (IllegalArgumentException e) {
            String fix = "Set that property, or give it a default, as in ${NAME:8}.";
            problems.add(entry.problem(entry.text(), "has a placeholder that cannot be resolved", fix));
            return Optional.empty();
        }
        return parse.apply(new SettingParser(
                entry.key(),
                text,
                problem -> problems.add(entry.problem(problem.value(), problem.cause(), problem.fix()))));
    }
}
