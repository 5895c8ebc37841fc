import java.io.*;
import java.util.*;
import javax.xml.parsers.DocumentBuilderFactory;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.model.parameters.Imports;
import org.semanticweb.owlapi.util.SimpleRenderer;
import org.w3c.dom.*;

/** OWLAPI 4.5, which Protégé and ROBOT use, as the judge of an edited file. One tab-separated request a line. */
public class Saver {
    static final PrintStream OUT = new PrintStream(System.out, true, java.nio.charset.StandardCharsets.UTF_8);

    /** With the imports that a catalog beside it or one folder up lists, and never over the network. */
    static OWLOntology open(String path) throws Exception {
        File file = new File(path).getAbsoluteFile();
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        IRI nowhere = IRI.create(new File(file.getParentFile(), "not-imported"));
        Map<String, IRI> entries = new HashMap<>();
        for (File folder : List.of(file.getParentFile(), file.getParentFile().getParentFile())) {
            File catalog = new File(folder, "catalog-v001.xml");
            if (!catalog.exists()) continue;
            NodeList uris = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(catalog).getElementsByTagName("uri");
            for (int i = 0; i < uris.getLength(); i++) {
                Element uri = (Element) uris.item(i);
                File target = new File(folder, uri.getAttribute("uri"));
                if (target.exists()) entries.putIfAbsent(uri.getAttribute("name"), IRI.create(target));
            }
        }
        manager.getIRIMappers().add((OWLOntologyIRIMapper) iri -> entries.getOrDefault(iri.toString(), nowhere));
        manager.setOntologyLoaderConfiguration(manager.getOntologyLoaderConfiguration()
            .setMissingImportHandlingStrategy(MissingImportHandlingStrategy.SILENT));
        return manager.loadOntologyFromOntologyDocument(file);
    }

    static OWLDocumentFormat format(String syntax) {
        return switch (syntax) {
            case "RDF/XML" -> new RDFXMLDocumentFormat();
            case "OWL/XML" -> new OWLXMLDocumentFormat();
            case "Turtle" -> new TurtleDocumentFormat();
            case "Manchester" -> new ManchesterSyntaxDocumentFormat();
            case "OBO" -> new OBODocumentFormat();
            case "functional" -> new FunctionalSyntaxDocumentFormat();
            default -> throw new IllegalArgumentException(syntax);
        };
    }

    /** `save FILE SYNTAX COPY` keeps the file's prefixes, as Protégé does. */
    static void save(OWLOntology ontology, String syntax, String path) throws Exception {
        OWLDocumentFormat old = ontology.getOWLOntologyManager().getOntologyFormat(ontology), format = format(syntax);
        if (old.isPrefixOWLOntologyFormat() && format.isPrefixOWLOntologyFormat())
            format.asPrefixOWLOntologyFormat().copyPrefixesFrom(old.asPrefixOWLOntologyFormat());
        ontology.saveOntology(format, IRI.create(new File(path)));
    }

    /** `compare OLD NEW` lists the axioms of any kind that only one side has, with - or + in front. */
    static void compare(OWLOntology before, OWLOntology after) {
        onlyIn(before, after, "-");
        onlyIn(after, before, "+");
    }

    static void onlyIn(OWLOntology one, OWLOntology other, String sign) {
        Set<OWLAxiom> others = other.getAxioms(Imports.INCLUDED);
        for (OWLAxiom axiom : one.getAxioms(Imports.INCLUDED)) {
            if (!others.contains(axiom) && axiom.getAnonymousIndividuals().isEmpty())
                OUT.println(sign + "\t" + new SimpleRenderer().render(axiom).replaceAll("[\t\r\n]", " "));
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.setOut(System.err);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = in.readLine()) != null; ) {
            String[] request = line.split("\t");
            try {
                if (request[0].equals("save")) save(open(request[1]), request[2], request[3]);
                else compare(open(request[1]), open(request[2]));
                OUT.println("=done");
            } catch (Exception | LinkageError error) {
                OUT.println("=failed\t" + error.toString().replaceAll("[\t\r\n]", " "));
            }
        }
        System.exit(0);
    }
}
