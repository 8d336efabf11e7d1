package dev.executors.diagnosis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Finds the application's code in a stack: the classes in its own packages. */
final class Frames {
    private static final int MAX_FRAMES = 40;
    private static final int MAX_LINES = 56;
    private static final List<String> JDK = List.of("java.", "javax.", "jdk.", "sun.", "com.sun.");

    /** What may stand between a pool and the application's first method. */
    private static final List<String> CALLERS = List.of(
            "io.grpc.",
            "io.micrometer.",
            "io.netty.",
            "io.opentelemetry.",
            "io.undertow.",
            "jakarta.",
            "kotlin",
            "org.apache.",
            "org.eclipse.",
            "org.quartz.",
            "org.springframework.",
            "reactor.");

    /** The packages of the applications that are watched in this JVM, each with a dot at its end. */
    private static final List<String> APPLICATION = new CopyOnWriteArrayList<>();

    private Frames() {}

    /** Returns what undoes it. */
    static Runnable addApplication(Collection<String> packages) {
        Queue<String> prefixes = new ConcurrentLinkedQueue<>(
                packages.stream().map(name -> name + ".").toList());
        APPLICATION.addAll(prefixes);
        return () -> Stream.generate(prefixes::poll).takeWhile(Objects::nonNull).forEach(APPLICATION::remove);
    }

    /** The stack without the frames of lambdas' hidden classes. Only some JVM calls report those frames. */
    static List<StackTraceElement> visible(List<StackTraceElement> stack) {
        return stack.stream()
                .filter(frame -> !frame.getClassName().contains("$$Lambda"))
                .toList();
    }

    /** The innermost frame of the application. If there is none, that of a library, or else the top frame. */
    static Optional<StackTraceElement> mostRelevant(List<StackTraceElement> stack) {
        return applicationFrames(stack).stream()
                .findFirst()
                .or(() -> stack.stream().filter(Frames::isTaskCode).findFirst())
                .or(() -> stack.stream().findFirst());
    }

    /** That frame as the end of a sentence. */
    static String at(List<StackTraceElement> stack) {
        return mostRelevant(stack).map(frame -> " at " + format(frame)).orElse("");
    }

    /** The application's outermost method, such as {@code Orders.place}. */
    static Optional<String> entryPoint(List<StackTraceElement> stack) {
        return applicationFrames(stack).stream()
                .reduce((inner, outer) -> outer)
                .map(frame -> frame.getClassName().replaceFirst(".*\\.", "") + "."
                        + frame.getMethodName().replaceFirst("^lambda\\$(.+)\\$\\d+$", "$1"));
    }

    /** Whether a frame is neither the JDK's nor the pool's. A worker that has none is between two tasks. */
    static boolean isTaskCode(StackTraceElement frame) {
        return !startsWithAny(frame.getClassName(), JDK) && !EngineNames.isPoolClass(frame.getClassName());
    }

    static String method(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }

    /** Formats a frame so that IDEs can link it: without the class loader and the module. */
    static String format(StackTraceElement frame) {
        return new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
                .toString();
    }

    /**
     * The top of a stack, without the frames below the task, which are the same for every worker. A library such as Hibernate can fill
     * the top, so the application's frames from further down follow.
     */
    static List<String> format(List<StackTraceElement> stack) {
        int end = stack.size();
        while (end > 0 && !isTaskCode(stack.get(end - 1))) {
            end--;
        }
        int top = Math.min(MAX_FRAMES, end == 0 ? stack.size() : end);
        List<StackTraceElement> own = applicationFrames(stack);
        List<String> lines = new ArrayList<>();
        int last = -1;
        for (int i = 0; i < stack.size() && lines.size() < MAX_LINES; i++) {
            if (i < top || own.contains(stack.get(i))) {
                if (i > last + 1) {
                    lines.add("...");
                }
                lines.add(format(stack.get(i)));
                last = i;
            }
        }
        return List.copyOf(lines);
    }

    static boolean startsWithAny(String className, List<String> prefixes) {
        return prefixes.stream().anyMatch(className::startsWith);
    }

    /** Whether they are in one class, or in classes that are nested in one. */
    static boolean isSameClass(StackTraceElement one, StackTraceElement other) {
        return upTo(one.getClassName(), '$', 0).equals(upTo(other.getClassName(), '$', 0));
    }

    /**
     * If no frame is in a known package, the application is taken to be whatever the pool or a framework called first, with all
     * that shares the first two parts of its package. Proxies do not count, and nor do servlet filters, which every request passes.
     */
    private static List<StackTraceElement> applicationFrames(List<StackTraceElement> stack) {
        List<StackTraceElement> code = stack.stream()
                .filter(frame -> isTaskCode(frame)
                        && !frame.getClassName().contains("$$")
                        && !frame.getMethodName().startsWith("doFilter"))
                .toList();
        List<StackTraceElement> known = code.stream()
                .filter(frame -> startsWithAny(frame.getClassName(), APPLICATION))
                .toList();
        if (!known.isEmpty()) {
            return known;
        }
        Optional<String> root = code.stream()
                .filter(frame -> !startsWithAny(frame.getClassName(), CALLERS))
                .reduce((inner, outer) -> outer)
                .map(Frames::root);
        return code.stream()
                .filter(frame -> root.equals(Optional.of(root(frame))))
                .toList();
    }

    private static String root(StackTraceElement frame) {
        String inPackage = frame.getClassName()
                .substring(0, Math.max(0, frame.getClassName().lastIndexOf('.')));
        return upTo(inPackage, '.', inPackage.indexOf('.') + 1);
    }

    private static String upTo(String text, char end, int from) {
        int index = text.indexOf(end, from);
        return index < 0 ? text : text.substring(0, index);
    }
}
