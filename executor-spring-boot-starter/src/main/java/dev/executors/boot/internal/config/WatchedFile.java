package dev.executors.boot.internal.config;

import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.constructor.DuplicateKeyException;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * The YAML file that {@code executors.watch.file} names. Only the pools see its values; the application's environment
 * stays as it is. Each poll reads the whole file through its path, so a swapped symlink is a change too.
 *
 * <p>After the start, the lock of the {@link ConfigurationReloader} guards this object.
 */
final class WatchedFile {
    static final String SOURCE_PREFIX = "watched ";

    private static final int MAX_BYTES = 1024 * 1024;

    /** A writer may be half way through the file, so a change counts only when this many polls in a row see it. */
    private static final int POLLS_TO_SETTLE = 2;

    /** The same for a file that has lost its final line break: "max-size: 1" may be the start of "max-size: 16". */
    private static final int POLLS_TO_SETTLE_MID_LINE = 5;

    /** What one poll found: the file's bytes, or the reason that there are none. */
    private record Content(ByteBuffer bytes, @Nullable String failure) {
        static final Content MISSING = failed("does not exist");

        static Content failed(String failure) {
            return new Content(ByteBuffer.allocate(0), failure);
        }

        boolean endsMidLine() {
            return bytes.hasRemaining() && bytes.get(bytes.limit() - 1) != '\n';
        }
    }

    private final Path path;
    private final boolean optional;

    /** What the latest poll found, and how many polls in a row found it. */
    private Content latest;

    private long polls;

    /** The latest content that stayed the same for long enough. Reloads read this. */
    private Content settled;

    /** The content that is in force. */
    private Content applied;

    WatchedFile(String location) {
        path = Path.of(location.replaceFirst("^(optional:)?(file:)?", ""))
                .toAbsolutePath()
                .normalize();
        optional = location.startsWith("optional:");
        latest = read(path);
        settled = latest;
        applied = latest;
    }

    Path path() {
        return path;
    }

    /** Reads the file, and returns whether a change has just settled. */
    boolean poll() {
        Content content = read(path);
        polls = content.equals(latest) ? polls + 1 : 1;
        latest = content;
        int needed = content.endsMidLine() && !applied.endsMidLine() ? POLLS_TO_SETTLE_MID_LINE : POLLS_TO_SETTLE;
        if (polls < needed || content.equals(settled)) {
            return false;
        }
        settled = content;
        return true;
    }

    void markApplied() {
        applied = settled;
    }

    private static Content read(Path path) {
        try {
            // Reading a named pipe would block the watcher.
            if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
                return Content.failed("is not a regular file");
            }
            try (InputStream in = Files.newInputStream(path)) {
                byte[] bytes = in.readNBytes(MAX_BYTES + 1);
                return bytes.length > MAX_BYTES
                        ? Content.failed("is larger than 1 MB")
                        : new Content(ByteBuffer.wrap(bytes), null);
            }
        } catch (NoSuchFileException e) {
            return Content.MISSING;
        } catch (IOException e) {
            return Content.failed("cannot be read: " + e);
        }
    }

    /**
     * The environment's sources, with the settled content among them. If the application imports the file, the content
     * takes the place of the import. Otherwise it goes above the other files, and below variables and arguments.
     */
    List<PropertySource<?>> addTo(ConfigurableEnvironment environment) {
        List<PropertySource<?>> sources =
                new ArrayList<>(environment.getPropertySources().stream().toList());
        List<PropertySource<?>> documents = parse();
        List<PropertySource<?>> imported =
                sources.stream().filter(this::isFromThisFile).toList();
        if (imported.isEmpty()) {
            refuseOtherKeys(documents);
        }
        Predicate<PropertySource<?>> goesBelow = imported.isEmpty() ? WatchedFile::isFileOrDefault : imported::contains;
        int position = (int) sources.stream().takeWhile(goesBelow.negate()).count();
        sources.removeAll(imported);
        for (PropertySource<?> document : documents) {
            if (isActive(document, environment)) {
                sources.add(position, document);
            }
        }
        return sources;
    }

    private List<PropertySource<?>> parse() {
        if (settled.equals(Content.MISSING) && !applied.equals(Content.MISSING)) {
            throw refusal("has gone", "Put it back.");
        }
        if (settled.equals(Content.MISSING) && optional) {
            return List.of();
        }
        if (settled.failure() != null) {
            throw refusal(settled.failure(), "Put the file there, or name it as optional:" + path + ".");
        }
        if (!settled.bytes().hasRemaining() && !settled.equals(applied)) {
            throw refusal("is empty, so it may be half written", "To remove all its settings, leave a comment in it.");
        }
        Resource resource = new ByteArrayResource(settled.bytes().array()) {
            @Override
            public String getDescription() {
                return "file [" + path + "]";
            }
        };
        // The parser's own messages quote the file, which may hold secrets. So they are left out.
        try {
            YamlOutline.read(resource);
            return new YamlPropertySourceLoader().load(SOURCE_PREFIX + resource.getDescription(), resource);
        } catch (YamlOutline.ExpansionException e) {
            throw refusal(String.valueOf(e.getMessage()), "Check the indentation of its aliases, or use fewer.");
        } catch (DuplicateKeyException e) {
            throw refusal("is not valid YAML: it repeats a key" + positionOf(e), "Remove one of the two.");
        } catch (MarkedYAMLException e) {
            throw refusal(
                    "is not valid YAML" + positionOf(e),
                    "Check the brackets, quotes and indentation up to there. Indent with spaces, not tabs.");
        } catch (IOException | YAMLException | IllegalArgumentException | ClassCastException e) {
            throw refusal(
                    "is not YAML in UTF-8", "Save it as UTF-8, without control characters or tags such as !!int.");
        }
    }

    private static String positionOf(MarkedYAMLException e) {
        Mark mark = e.getProblemMark();
        return mark == null ? "" : " at line " + (mark.getLine() + 1) + ", column " + (mark.getColumn() + 1);
    }

    private static void refuseOtherKeys(List<PropertySource<?>> documents) {
        Problems problems = new Problems(ValueDisplay.HIDDEN);
        String fix = "Keep to executors.defaults, executors.pools, executors.schedulers and executors.adopted,"
                + " or name the file in spring.config.import too.";
        new KeyTable(documents, problems)
                .listed(key -> !key.isEmpty() && !isReadFromWatchedFile(key))
                .forEach(entry -> problems.badKey(entry, "is not read from a watched file", fix));
        problems.throwIfAny();
    }

    private static boolean isReadFromWatchedFile(String key) {
        return key.equals(Keys.PREFIX)
                || key.startsWith("spring.config.activate.")
                || Keys.GROUPS.stream().anyMatch(group -> key.startsWith(Keys.path(group)));
    }

    private boolean isActive(PropertySource<?> document, ConfigurableEnvironment environment) {
        Binder binder = new Binder(ConfigurationPropertySources.from(document));
        try {
            String[] profiles = binder.bind("spring.config.activate.on-profile", String[].class)
                    .orElse(null);
            CloudPlatform platform = binder.bind("spring.config.activate.on-cloud-platform", CloudPlatform.class)
                    .orElse(null);
            return (profiles == null || environment.matchesProfiles(profiles))
                    && (platform == null || platform.isActive(environment));
        } catch (BindException | IllegalArgumentException e) {
            throw refusal(
                    "has a condition under spring.config.activate that cannot be read",
                    "Give on-profile a profile expression, and on-cloud-platform a platform such as kubernetes.");
        }
    }

    private static boolean isFileOrDefault(PropertySource<?> source) {
        return source instanceof OriginTrackedMapPropertySource
                || source.getName().equals("defaultProperties");
    }

    private boolean isFromThisFile(PropertySource<?> source) {
        Resource file = YamlOutline.fileOf(source).orElse(null);
        try {
            return file != null
                    && file.isFile()
                    && Files.isSameFile(file.getFile().toPath(), path);
        } catch (IOException gone) {
            return false;
        }
    }

    private RefusedSettingsException refusal(String cause, String fix) {
        return new RefusedSettingsException(List.of(Problem.of(Keys.path(Keys.WATCH_FILE), path, cause, fix)));
    }
}
