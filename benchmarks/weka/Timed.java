import java.io.FileReader;
import java.util.concurrent.Callable;
import weka.attributeSelection.GreedyStepwise;
import weka.attributeSelection.SymmetricalUncertAttributeEval;
import weka.attributeSelection.WrapperSubsetEval;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Times Weka without Java's start or the reading of the table: JOB TABLE.arff REPEATS. */
public class Timed {
    public static void main(String[] arguments) throws Exception {
        String job = arguments[0];
        Instances table = new Instances(new FileReader(arguments[1]));
        table.setClassIndex(table.numAttributes() - 1);
        int repeats = Integer.parseInt(arguments[2]);

        if (job.equals("su")) {
            time(repeats, () -> {
                var evaluator = new SymmetricalUncertAttributeEval();
                evaluator.buildEvaluator(table);
                for (int feature = 0; feature < table.classIndex(); feature++) {
                    evaluator.evaluateAttribute(feature);
                }
                return evaluator;
            });
        } else if (job.equals("tree")) {
            J48 tree = new J48();
            time(repeats, () -> {
                tree.buildClassifier(table);
                return tree;
            });
            time(repeats, () -> {
                double sum = 0;
                for (int row = 0; row < table.numInstances(); row++) {
                    sum += tree.classifyInstance(table.instance(row));
                }
                return sum;
            });
        } else {
            time(repeats, () -> {
                var evaluator = new WrapperSubsetEval();
                evaluator.setClassifier(new J48());
                evaluator.buildEvaluator(table);
                var search = new GreedyStepwise();
                search.setSearchBackwards(job.equals("backward"));
                return search.search(evaluator, table);
            });
        }
    }

    static void time(int repeats, Callable<Object> job) throws Exception {
        long least = Long.MAX_VALUE;
        for (int repeat = 0; repeat < repeats; repeat++) {
            long start = System.nanoTime();
            job.call();
            least = Math.min(least, System.nanoTime() - start);
        }
        System.out.println(least / 1e9);
    }
}
