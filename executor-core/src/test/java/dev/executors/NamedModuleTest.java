package dev.executors;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.closed.Application;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks from a named module, whose fields the pool cannot read. Way 0 is {@code execute}, and way 1 {@code submit}. */
class NamedModuleTest extends PoolFixture {
    private static final int PLAIN = 2;

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aWrapperOutlastsTheQueueTimeoutAndAPlainTaskDoesNot(int way) throws Exception {
        ManagedPool pool = pool(s -> s.paused(true).queueTimeout(ofSeconds(1)));
        List<Executor> ways = waysInto(pool);
        Future<Integer> wrapped = CompletableFuture.supplyAsync(() -> 42, ways.get(way));
        ways.get(PLAIN).execute(NOTHING);

        clock.advance(ofSeconds(2));
        pool.resume();

        assertThat(atRest(pool).dropped()).containsEntry(DropReason.EXPIRED, 1L);
        assertThat(wrapped.get()).isEqualTo(42);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aWrapperIsNeitherEvictedNorDiscarded(int way) throws Exception {
        ManagedPool pool = pool(s -> s.paused(true).queueCapacity(1).rejectionPolicy(RejectionPolicy.DISCARD_OLDEST));
        List<Executor> ways = waysInto(pool);
        ways.get(PLAIN).execute(NOTHING);
        Future<Integer> wrapped = CompletableFuture.supplyAsync(() -> 42, ways.get(way));

        assertRejected(() -> CompletableFuture.supplyAsync(() -> 0, ways.get(way)));
        pool.resume();

        assertThat(wrapped.get()).isEqualTo(42);
        assertThat(atRest(pool).dropped()).containsEntry(DropReason.EVICTED, 1L);
    }

    @SuppressWarnings("unchecked")
    private static List<Executor> waysInto(ExecutorService pool) throws ReflectiveOperationException {
        ModuleLayer boot = ModuleLayer.boot();
        Configuration modules = boot.configuration().resolve(new Shop().finder(), ModuleFinder.of(), Set.of("shop"));
        Class<?> type = boot.defineModulesWithOneLoader(modules, ClassLoader.getPlatformClassLoader())
                .findLoader("shop")
                .loadClass(Application.class.getName());
        assertThat(type.getModule().getName()).isEqualTo("shop");
        return ((Function<ExecutorService, List<Executor>>)
                        type.getConstructor().newInstance())
                .apply(pool);
    }

    /** Makes a module of the package of {@link Application}. */
    private static final class Shop extends ModuleReference implements ModuleReader {
        Shop() {
            super(
                    ModuleDescriptor.newModule("shop")
                            .exports(Application.class.getPackageName())
                            .build(),
                    null);
        }

        @Override
        public Optional<URI> find(String file) {
            return Optional.ofNullable(Application.class.getResource("/" + file))
                    .map(URL::toString)
                    .map(URI::create);
        }

        @Override
        public ModuleReader open() {
            return this;
        }

        @Override
        public Stream<String> list() {
            return Stream.of();
        }

        @Override
        public void close() {}

        ModuleFinder finder() {
            return new ModuleFinder() {
                @Override
                public Optional<ModuleReference> find(String name) {
                    return name.equals("shop") ? Optional.of(Shop.this) : Optional.empty();
                }

                @Override
                public Set<ModuleReference> findAll() {
                    return Set.of(Shop.this);
                }
            };
        }
    }
}
