package dev.executors.boot.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.executors.boot.Problem;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Walks the structure of a YAML file without building its values. Boot's loader expands aliases without a limit, so a
 * file that may have changed since the start is walked first.
 */
final class YamlOutline {
    private static final int MAX_DEPTH = 50;

    /** The limit on the characters of all keys and values, with each node counted as {@link #NODE_SIZE} more. */
    private static final int MAX_SIZE = 10_000_000;

    private static final int NODE_SIZE = 100;

    private static final Pattern MAY_BE_EMPTY = Pattern.compile("\\{[\\s\\x00]*[}#]");
    private static final Pattern FILE_IN_NAME = Pattern.compile("(class path resource|file) \\[(.+?\\.ya?ml)]");
    private static final Pattern INDEX_IN_NAME = Pattern.compile("\\(document #(\\d+)\\)$");

    /** For each document, the keys whose value is <code>{}</code>. */
    private final List<List<String>> emptyMappings = new ArrayList<>();

    private final Set<Node> parents = Collections.newSetFromMap(new IdentityHashMap<>());
    private long size;

    /** A file that cannot be expanded safely. The message is a cause for a {@link Problem}, and quotes no value. */
    static final class ExpansionException extends YAMLException {
        private static final long serialVersionUID = 1L;

        ExpansionException(String cause, Node node) {
            super(cause + " at line " + (node.getStartMark().getLine() + 1));
        }
    }

    private YamlOutline() {}

    /** Throws a {@link YAMLException} if the file is not valid YAML, or cannot be expanded safely. */
    static YamlOutline read(Resource file) throws IOException {
        LoaderOptions options = new LoaderOptions();
        options.setMaxAliasesForCollections(Integer.MAX_VALUE); // many pools may share one anchor
        YamlOutline outline = new YamlOutline();
        try (Reader reader = new UnicodeReader(file.getInputStream())) {
            for (Node document : new Yaml(options).composeAll(reader)) {
                // Boot skips empty documents when it numbers them.
                if (!document.getTag().equals(Tag.NULL)) {
                    List<String> keys = new ArrayList<>();
                    outline.walk(document, "", keys);
                    outline.emptyMappings.add(keys);
                }
            }
        }
        return outline;
    }

    private void walk(Node node, String path, List<String> emptyKeys) {
        if (!parents.add(node)) {
            throw new ExpansionException("has an alias inside its own anchor", node);
        }
        size += NODE_SIZE + path.length() + textOf(node).length();
        if (size > MAX_SIZE || parents.size() > MAX_DEPTH) {
            throw new ExpansionException("grows too large when its aliases are expanded", node);
        }
        if (node instanceof SequenceNode list) {
            list.getValue().forEach(item -> walk(item, path, new ArrayList<>()));
        } else if (node instanceof MappingNode mapping) {
            if (mapping.getValue().isEmpty()) {
                emptyKeys.add(path);
            }
            for (NodeTuple pair : mapping.getValue()) {
                Node key = pair.getKeyNode();
                walk(key, "", new ArrayList<>());
                String child = path.isEmpty() ? textOf(key) : path + "." + textOf(key);
                walk(pair.getValueNode(), key.getTag().equals(Tag.MERGE) ? path : child, emptyKeys);
            }
        }
        parents.remove(node);
    }

    private static String textOf(Node node) {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }

    /** The keys of a YAML source whose value is <code>{}</code>. Boot 3.5 drops them, and would lose a pool. */
    static List<String> emptyMappingsOf(OriginTrackedMapPropertySource source) {
        Matcher name = FILE_IN_NAME.matcher(source.getName());
        if (!name.find()) {
            return List.of();
        }
        // A source with no keys has no origins, so only its name tells the file.
        Resource file = fileOf(source)
                .orElseGet(() -> name.group(1).equals("file")
                        ? new FileSystemResource(name.group(2))
                        : new ClassPathResource(name.group(2)));
        Matcher number = INDEX_IN_NAME.matcher(source.getName());
        int index = number.find() ? Integer.parseInt(number.group(1)) : 0;
        try {
            // Most files have none, and need not be parsed again. This also finds one in UTF-16.
            if (!MAY_BE_EMPTY.matcher(file.getContentAsString(ISO_8859_1)).find()) {
                return List.of();
            }
            List<List<String>> documents = read(file).emptyMappings;
            return index < documents.size() ? documents.get(index) : List.of();
        } catch (IOException | YAMLException changedSinceItWasLoaded) {
            return List.of();
        }
    }

    /** The file that Boot loaded a source from, if the source has any key. */
    static Optional<Resource> fileOf(PropertySource<?> source) {
        return source instanceof OriginTrackedMapPropertySource loaded
                        && loaded.getPropertyNames().length > 0
                        && loaded.getOrigin(loaded.getPropertyNames()[0]) instanceof TextResourceOrigin origin
                ? Optional.ofNullable(origin.getResource())
                : Optional.empty();
    }
}
