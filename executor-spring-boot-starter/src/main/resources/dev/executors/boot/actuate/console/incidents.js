// A pool's incidents. One that is unfolded has its own seconds and the changes made meanwhile, and can be handed on.

import {call, pathOf, serverTime} from './api.js';
import {Charts} from './charts.js';
import {button, byId, el, set} from './dom.js';
import {ago, clock, count, moment, span, timeZone} from './format.js';
import {linked, linkToIncident} from './links.js';
import {causeOf, code, folded, grounds, historyList, list, nameOf, toneOf, withFrames} from './reports.js';
import {copy, markdownOf, saveFile} from './share.js';
import {pointsOf} from './timeline.js';

/** What the server calls a task that has no name. */
const UNNAMED = 'a task';
/** As for its seconds. A change just before an incident may be its cause, and the cure may follow its last bad second. */
const MARGIN_MILLIS = 30000;

/** The charts on the page, by their element. */
const drawn = new Map();
/** The incident that the address names, once the page has turned to it. */
let reached;

const elementOf = id => [...byId('incidents').children].find(element => element.dataset.id === id);
const isUnfolded = id => elementOf(id)?.open;

/** First aid goes to the culprit, so the changes of each pool that the diagnoses name belong to the incident. */
async function readWhole(name, id) {
  const {incidents: [incident]} = await call('GET', `${pathOf(name)}/incidents?${new URLSearchParams({id})}`);
  const points = pointsOf(incident.timeline);
  const from = Date.parse(incident.began) - MARGIN_MILLIS;
  const to = incident.ended ? Date.parse(incident.ended) + MARGIN_MILLIS : Infinity;
  const named = incident.causes.flatMap(({diagnosis}) => [diagnosis.cause, ...diagnosis.changes]).map(each => each?.pool ?? name);
  const histories = await Promise.all([...new Set([name, ...named])].map(async pool => {
    // A pool that has gone has taken its history with it.
    const {history} = await call('GET', `${pathOf(pool)}/history`).catch(refusal => refusal.status === 404 ? {history: []} : Promise.reject(refusal));
    return history.map(change => ({...change, pool, at: Date.parse(change.time)}));
  }));
  const changes = histories.flat().filter(({source, at}) => source !== 'adaptive' && at >= from && at <= to);
  return {...incident, points, changes: changes.sort((one, other) => one.at - other.at)};
}

export async function readIncidents(path, known, name) {
  const {incidents} = await call('GET', path);
  const all = await Promise.all(incidents.map(incident => isUnfolded(incident.id) ? readWhole(name, incident.id) : incident));
  // An open incident is known to have lasted only until it was read.
  return {incidents: all.map(incident => ({...incident, until: incident.ended ? Date.parse(incident.ended) : serverTime()}))};
}

/** The task that the diagnosis is about or, where tasks have no names, the place. */
function subjectOf({cause, summary, longestRunning, recentFailures, stacks}) {
  const tasks = [...longestRunning, ...recentFailures].map(each => each.task).filter(task => task !== UNNAMED);
  return cause?.task ?? tasks.find(task => summary.includes(task)) ?? tasks[0] ?? stacks[0]?.frame;
}

function factsOf({began, ended, until, turnedAway}) {
  const seconds = Math.max(1, Math.round((until - Date.parse(began)) / 1000));
  return [
    `${ended ? 'lasted' : 'for'} ${span(seconds * 1000)}`,
    turnedAway != null && (turnedAway > 0 ? `${count(turnedAway, 'task')} turned away` : 'no task turned away'),
  ].filter(Boolean).join(' · ');
}

/** An incident's recommendations were for the pool as it was then, so they are told and not offered. */
function recommended({actions, changes, time}) {
  const all = [...changes.map(change => change.label), ...actions];
  return all.length > 0 && [el('h4', `Recommended at ${clock(time)}`), list('ul', all)];
}

const verdictOf = (diagnosis, when) => el(`p.verdict.${toneOf(diagnosis.verdict)}`, el('span.when', `${when}:`), ' ', withFrames(diagnosis.summary));

/** The page shows the pool's diagnosis beside an open incident, so it must go with it. It may be older than the incident's. */
function present({ended, causes}, {diagnosis: {data: now}}) {
  const isNews = !ended && now && causes.every(({diagnosis}) => Date.parse(diagnosis.time) < Date.parse(now.time));
  return isNews && verdictOf(now, `Latest diagnosis, at ${clock(now.time)}. ${nameOf(now.verdict)}`);
}

/** What the page, the Markdown and the file all tell: first what happened and what was done, and then the proof. */
function story({id, instance, traceId, ended, causes, diagnosis: main, points, changes}, pool, latest) {
  const others = causes.filter(({diagnosis}) => diagnosis.time !== main?.time);
  const part = (key, ...content) => set(el('div', content), {key});
  return [
    part('causes', causes.map(({time, diagnosis}) => [
      verdictOf(diagnosis, `${nameOf(diagnosis.verdict)} from ${clock(time)}, as seen at ${clock(diagnosis.time)}`), causeOf(diagnosis),
    ]), causes.length === 0 && el('p.quiet', ended ? 'It ended before a diagnosis was made.' : 'It has not been diagnosed yet.'), latest),
    main && part('recommended', recommended(main)),
    changes && part('changes', el('h4', 'Changes meanwhile'), changes.length > 0 ? historyList(changes, pool.name) : el('p.quiet', 'None is on record.')),
    set(el('div.charts'), {key: 'charts', isOpaque: true}),
    points && part('marks', points.length === 0 ? el('p.quiet', 'It is too old to have kept its charts and stacks.')
      : el('div.marks.quiet', el('span.mark.of-incident', 'the incident'), changes.length > 0 && el('span.mark.of-change', 'a change'))),
    main && part('grounds', others.length > 0 && el('h4', `As seen at ${clock(main.time)}`), grounds(main)),
    part('others', others.map(({diagnosis}) => folded(`As seen at ${clock(diagnosis.time)}`, recommended(diagnosis), grounds(diagnosis)))),
    part('names', el('p.quiet', `Incident ${id} on ${instance}`, traceId && ` · trace ${traceId}`)),
  ];
}

/** The incident for a reader on another day, in another zone. */
function report(incident, pool, views) {
  const {began, ended, until} = incident;
  const dated = time => `${new Date(time).toLocaleDateString('en', {dateStyle: 'medium'})} ${clock(time)}`;
  return el('main.card',
    el('h2', `Incident of ${pool.name} on ${incident.instance}`),
    el('p', `${dated(began)} ${timeZone()}, ${ended ? 'to' : 'not over at'} ${dated(until)} · ${factsOf(incident)}`),
    story(incident, pool, present(incident, views)));
}

function draw(charts, incident, pool) {
  const {points, changes} = incident;
  charts.show({points, from: points[0].start, to: points.at(-1).end, incidents: [incident], history: changes}, pool);
}

async function save(incident, pool, views) {
  const content = report(incident, pool, views);
  // The charts take their size and colours from a place in the page.
  const stage = document.body.appendChild(el('div.paper.offstage', content));
  const charts = incident.points.length > 0 ? new Charts(content.querySelector('.charts')) : null;
  if (charts) draw(charts, incident, pool);
  await new Promise(painted => setTimeout(painted));
  saveFile(`incident-${incident.id}.html`, content.firstChild.textContent, content);
  charts?.destroy();
  stage.remove();
}

function handOn(incident, pool, views) {
  const href = linkToIncident(pool.name, incident.id);
  // Following the link would load the page again, and so lose a pasted token.
  const copyLink = event => {
    event.preventDefault();
    reached = incident.id;
    history.replaceState(null, '', new URL(href).search);
    copy(href, event.target);
  };
  const markdown = () => `${markdownOf(report(incident, pool, views))}\n\n<${href}>\n`;
  return set(el('div.buttons.share',
    set(el('a', 'Copy the link'), {href, onclick: copyLink}),
    set(button('Copy as Markdown', ({target}) => copy(markdown(), target)), {disabled: !incident.points}),
    set(button('Save as a file', () => save(incident, pool, views)), {disabled: !incident.points}),
  ), {key: 'share'});
}

function entry(incident, index, pool, views) {
  const {id, began, ended, causes, diagnosis} = incident;
  const subject = diagnosis && subjectOf(diagnosis);
  const element = el('details.incident',
    el('summary',
      el('strong', ended ? `${moment(began)} to ${moment(ended)}` : `Since ${moment(began)}, not over`), ' ',
      [...new Set(causes.map(cause => cause.diagnosis.verdict))].map(verdict => [el(`span.badge.${toneOf(verdict)}`, nameOf(verdict)), ' ']),
      subject && [code(subject), ' '],
      el('span.quiet', ended && `${ago(serverTime() - incident.until)} · `, factsOf(incident))),
    handOn(incident, pool, views), story(incident, pool));
  element.dataset.id = id;
  // While an incident lasts, the present diagnosis tells of it. At its end the key changes, and so it unfolds.
  const isLatest = index === 0 && ended != null && !linked().incident;
  return set(element, {key: `${id} ${ended}`, open: isLatest || isUnfolded(id)});
}

function absent(id) {
  return set(el('p.notice.warn', `This instance does not have the incident “${id}”. An instance keeps only its own latest ones, and `,
    'none from before a restart. If a load balancer brought you here, open the link on the instance itself, or search the logs for that id.',
  ), {key: 'absent'});
}

export function incidentsReport({incidents}, pool, views) {
  const wanted = linked().incident;
  return [
    Boolean(wanted) && !incidents.some(({id}) => id === wanted) && absent(wanted),
    incidents.length > 0 ? incidents.map((incident, index) => entry(incident, index, pool, views)) : el('p.quiet', 'There has been none since the start.'),
  ];
}

/** Completes the report once it is on the page: turns to the linked incident, and draws the charts of the unfolded ones. */
export function showIncidents({incidents} = {incidents: []}, pool) {
  const wanted = linked().incident;
  const target = wanted && wanted !== reached && (elementOf(wanted) ?? byId('incidents').querySelector('.notice'));
  if (target) set(target, {open: true}).scrollIntoView();
  if (target || !wanted) reached = wanted;
  const whole = new Map(incidents.filter(({points}) => points?.length > 0).map(incident => [elementOf(incident.id).querySelector('.charts'), incident]));
  for (const [element, charts] of drawn) {
    if (whole.has(element)) continue;
    charts.destroy();
    drawn.delete(element);
  }
  for (const [element, incident] of whole) {
    if (!drawn.has(element)) drawn.set(element, new Charts(element));
    draw(drawn.get(element), incident, pool);
  }
}

/** Whether an incident was unfolded after it was last read. */
export const lacksWhole = data => data?.incidents.some(({id, points}) => !points && isUnfolded(id));
