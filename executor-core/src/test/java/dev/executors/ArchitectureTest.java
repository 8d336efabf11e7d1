package dev.executors;

import static com.tngtech.archunit.base.DescribedPredicate.anyElementThat;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.executors.internal.Jvm;
import dev.executors.internal.Stacks;
import dev.executors.internal.record.RecentFailures;
import dev.executors.internal.record.RunningTasks;
import org.junit.jupiter.api.Test;

/** Dependencies point one way: diagnosis, the pools, the scaling rules and the watching of others' pools, the recorder. */
class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(ManagedPool.class.getProtectionDomain().getCodeSource().getLocation());

    private static final String ENGINE = "dev.executors";
    private static final String DIAGNOSIS = "dev.executors.diagnosis";
    private static final String ADVICE = "dev.executors.scaling";
    private static final String SHARED = "dev.executors.internal";
    private static final String SCALING_RULES = "dev.executors.internal.scaling";
    private static final String RECORD = "dev.executors.internal.record";
    private static final String OBSERVE = "dev.executors.internal.observe";
    private static final String HOOKS = "dev.executors.internal.hooks";
    private static final String TASK = "dev.executors.internal.task";

    @Test
    void adviceKnowsNothingOfTheRest() {
        assertNoDependency(ADVICE, ENGINE, DIAGNOSIS, SCALING_RULES, RECORD, OBSERVE);
    }

    @Test
    void whatIsSharedKnowsNothingOfTheRest() {
        assertNoDependency(SHARED, ENGINE, DIAGNOSIS, ADVICE, SCALING_RULES, RECORD, OBSERVE);
    }

    @Test
    void theScalingRulesJudgeOnlyTheRecord() {
        assertNoDependency(SCALING_RULES, DIAGNOSIS, OBSERVE, HOOKS);
    }

    @Test
    void findingWhoWaitsKnowsNoPool() {
        assertNoDependency(TASK, ENGINE, DIAGNOSIS, ADVICE, SCALING_RULES, RECORD, OBSERVE, HOOKS);
    }

    @Test
    void theEngineKnowsNothingOfDiagnosis() {
        assertNoDependency(ENGINE, DIAGNOSIS);
    }

    /** They use only the API's plain values, such as the counts and the settings. */
    @Test
    void nothingLeadsFromTheRecorderOrTheObserverBackToAPool() {
        noClasses()
                .that()
                .resideInAnyPackage(RECORD, OBSERVE, SCALING_RULES)
                .should()
                .transitivelyDependOnClassesThat()
                .belongToAnyOf(Engine.class, ManagedExecutor.class)
                .check(CORE);
        assertNoDependency(RECORD, OBSERVE, DIAGNOSIS, SCALING_RULES, ADVICE);
        assertNoDependency(OBSERVE, DIAGNOSIS, SCALING_RULES, ADVICE);
    }

    /** The engine itself knows a {@link Sizer}, its timers and listeners, and the values in which it reports its tasks. */
    @Test
    void onlyAFewClassesJoinAPoolToItsRecorder() {
        Class<?>[] joints = {
            PoolRecorder.class,
            SizingAdvisor.class,
            RecorderLink.class,
            RecordedEngine.class,
            AdaptiveSizer.class,
            PoolHooks.class
        };
        noClasses()
                .that()
                .resideInAPackage(ENGINE)
                .and()
                .doNotBelongToAnyOf(joints)
                .should()
                .dependOnClassesThat(resideInAnyPackage(RECORD, OBSERVE, SCALING_RULES)
                        .and(not(belongToAnyOf(RunningTasks.class, RecentFailures.class))))
                .check(CORE);
        noClasses()
                .that()
                .belongToAnyOf(Engine.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(joints)
                .check(CORE);
    }

    @Test
    void stacksAreReadInOnePlace() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Stacks.class)
                .should()
                .callMethod(Thread.class, "getStackTrace")
                .orShould()
                .callMethod(Thread.class, "getAllStackTraces")
                .orShould()
                .callMethod(Jvm.class, "snapshots", long[].class, int.class)
                .check(CORE);
    }

    @Test
    void onlyTheEngineTakesTheLocks() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Engine.class, PoolLock.class, QueueEnd.class)
                .should()
                .callMethodWhere(target(owner(belongToAnyOf(PoolLock.class, QueueEnd.class)))
                        .and(target(nameMatching("lock.*|tryLock|unlock"))))
                .check(CORE);
    }

    @Test
    void nothingReachesIntoTheEngine() {
        fields().that()
                .areDeclaredIn(Engine.class)
                .and()
                .doNotHaveModifier(SYNTHETIC)
                .should()
                .bePrivate()
                .check(CORE);
    }

    @Test
    void theEnginesStructuresDoNotPointBack() {
        noClasses()
                .that()
                .belongToAnyOf(
                        PoolLock.class,
                        TaskQueue.class,
                        TaskGates.class,
                        FairQueue.class,
                        WorkerSet.class,
                        BlockedCallers.class,
                        CallbackQueue.class,
                        TimerState.class,
                        TaskCounters.class,
                        SpinPolicy.class)
                .should()
                .transitivelyDependOnClassesThat()
                .belongToAnyOf(Engine.class)
                .check(CORE);
    }

    @Test
    void diagnosisKnowsNothingOfScaling() {
        assertNoDependency(DIAGNOSIS, ADVICE, SCALING_RULES);
    }

    @Test
    void thereAreNoOtherPackages() {
        classes()
                .should()
                .resideInAnyPackage(ENGINE, DIAGNOSIS, ADVICE, SHARED, SCALING_RULES, RECORD, OBSERVE, HOOKS, TASK)
                .check(CORE);
    }

    @Test
    void onlyWhatUsersReadIsPublicInDiagnosisAndAdvice() {
        classes()
                .that()
                .resideInAnyPackage(DIAGNOSIS, ADVICE)
                .and()
                .arePublic()
                .should()
                .haveNameMatching(".*\\.(Diagnoser|Diagnosis|Verdict|WatchedPools|Advice)(\\$.*)?")
                .check(CORE);
    }

    @Test
    void noPublicMethodExposesAnInternalType() {
        noMethods()
                .that()
                .arePublic()
                .and()
                .areDeclaredInClassesThat()
                .arePublic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackage(SHARED + "..")
                .should()
                .haveRawReturnType(resideInAPackage(SHARED + ".."))
                .orShould()
                .haveRawParameterTypes(anyElementThat(resideInAPackage(SHARED + "..")))
                .check(CORE);
    }

    /** The two other packages have only annotations, which need not be present at run time. */
    @Test
    void nothingButTheJdkIsUsed() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "java..",
                        "com.sun.management",
                        "dev.executors..",
                        "org.jspecify.annotations",
                        "com.google.errorprone.annotations.concurrent")
                .check(CORE);
    }

    private static void assertNoDependency(String from, String... on) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(on)
                .check(CORE);
    }
}
