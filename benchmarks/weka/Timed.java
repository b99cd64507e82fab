import java.io.BufferedReader;
import java.io.FileReader;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.GreedyStepwise;
import weka.attributeSelection.SymmetricalUncertAttributeEval;
import weka.attributeSelection.WrapperSubsetEval;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Times Weka without Java's start or the reading of the table: JOB TABLE.arff LIMIT_SECONDS. */
public class Timed {
    /** A quick job is repeated for this long, so that Java has compiled it. */
    static final double WARMING_SECONDS = 2;

    public static void main(String[] arguments) throws Exception {
        Instances table = new Instances(new BufferedReader(new FileReader(arguments[1])));
        table.setClassIndex(table.numAttributes() - 1);
        Callable<Object> job = job(arguments[0], table);
        long limit = (long) Double.parseDouble(arguments[2]);

        var thread = Executors.newSingleThreadExecutor();
        double least = Double.POSITIVE_INFINITY;
        try {
            for (double spent = 0; spent < WARMING_SECONDS; ) {
                double seconds = thread.submit(() -> time(job)).get(limit, TimeUnit.SECONDS);
                least = Math.min(least, seconds);
                spent += seconds + 1e-3;
            }
        } catch (TimeoutException stopped) {
            // The least time so far stands.
        } catch (ExecutionException failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        System.out.println(least);
        System.exit(0);
    }

    static double time(Callable<Object> job) throws Exception {
        long start = System.nanoTime();
        job.call();
        return (System.nanoTime() - start) / 1e9;
    }

    static Callable<Object> job(String name, Instances table) throws Exception {
        J48 tree = new J48();
        switch (name) {
            case "SU":
                return () -> {
                    var evaluator = new SymmetricalUncertAttributeEval();
                    evaluator.buildEvaluator(table);
                    for (int feature = 0; feature < table.classIndex(); feature++) {
                        evaluator.evaluateAttribute(feature);
                    }
                    return evaluator;
                };
            case "tree fit":
                return () -> {
                    tree.buildClassifier(table);
                    return tree;
                };
            case "tree predict":
                tree.buildClassifier(table);
                return () -> {
                    double sum = 0;
                    for (int row = 0; row < table.numInstances(); row++) {
                        sum += tree.classifyInstance(table.instance(row));
                    }
                    return sum;
                };
            default:
                return () -> {
                    var evaluator = new WrapperSubsetEval();
                    evaluator.setClassifier(tree);
                    evaluator.buildEvaluator(table);
                    if (name.equals("best-first")) {
                        return new BestFirst().search(evaluator, table);
                    }
                    var search = new GreedyStepwise();
                    search.setSearchBackwards(name.equals("backward"));
                    return search.search(evaluator, table);
                };
        }
    }
}
