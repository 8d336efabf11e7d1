/** Thread pools and schedulers that can be resized and observed while they run. They need only {@code java.base}. */
@SuppressWarnings("module") // the starter is built after this module
module dev.executors {
    // Without these, the CPU time of threads and the owners of locks are not known.
    requires static java.management;
    requires static jdk.management;

    // Annotations only.
    requires static com.google.errorprone.annotations;
    requires static org.jspecify;

    exports dev.executors;
    exports dev.executors.diagnosis;
    exports dev.executors.scaling;
    exports dev.executors.internal to
            dev.executors.boot;
    exports dev.executors.internal.hooks to
            dev.executors.boot;
    exports dev.executors.internal.observe to
            dev.executors.boot;
    exports dev.executors.internal.record to
            dev.executors.boot;
}
